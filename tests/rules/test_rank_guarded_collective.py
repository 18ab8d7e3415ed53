from tests.rules.marked import check

RULE = "rank-guarded-collective"


def test_rank_tests_and_collectives_of_each_framework():
    check(
        RULE,
        """
        import os
        import horovod.torch as hvd
        import torch.distributed as dist
        import torch.distributed.checkpoint as dcp

        def early_return(state):
            if dist.get_rank() != 0:
                return
            dcp.save(state)  # <- warning

        def by_variable(loss):
            leader = int(os.environ["RANK"]) == 0
            if leader and loss > 0:
                dist.all_reduce(loss)  # <- warning

        def with_accelerate(accelerator, loss):
            if accelerator.is_main_process:
                accelerator.gather(loss)  # <- warning

        def with_horovod(loss):
            return hvd.allreduce(loss) if not hvd.rank() else None  # <- warning

        def with_deepspeed(args, model_engine):
            if args.local_rank in (-1, 0):
                model_engine.save_checkpoint("out")  # <- warning

        class Module:
            def step(self, loss):
                if self.trainer.is_global_zero:
                    self.log("loss", loss, sync_dist=True)  # <- warning
                    self.log("loss", loss, sync_dist=True, rank_zero_only=True)

            @rank_zero_only
            def save(self):
                self.trainer.strategy.barrier()  # <- warning
        """,
    )


def test_doubtful_cases():
    check(
        RULE,
        """
        import torch.distributed as dist

        def subgroup(rank, loss, pair):
            if rank == 0:
                dist.all_reduce(loss, group=pair)  # <- suspected

        def either(rank, everywhere):
            if rank == 0 or everywhere:
                dist.barrier()  # <- suspected

        def sharded(accelerator):
            if accelerator.is_main_process:
                accelerator.save_state()  # <- suspected

        def unknown_owner(config):
            if config.adapter.rank == 0:
                dist.barrier()  # <- suspected

        def write(wait=False):
            if wait:
                dist.barrier()

        def conditional(rank, option):
            if rank == 0:
                write(option)  # <- suspected
                write(True)  # <- warning
                write()
        """,
    )


def test_calls_that_are_matched():
    check(
        RULE,
        """
        import torch.distributed as dist

        def both_arms(rank, box):
            if rank == 0:
                dist.broadcast_object_list([1])
            else:
                dist.broadcast_object_list(box)

        def leaves_early(rank, missing):
            if rank == 0:
                if missing:
                    dist.barrier()
                    return
                convert()
            dist.barrier()

        def stage(pp_rank, loss, dp_group):
            if pp_rank == 0:
                dist.all_reduce(loss, group=dp_group)

        def distributed_at_all(local_rank, rank, world_size):
            if rank > 7:
                raise ValueError(rank)
            if local_rank != -1:
                dist.barrier()

        def point_to_point(rank, tensor):
            if rank == 0:
                dist.send(tensor, 1)

        class LeaderFirst:
            def __enter__(self):
                if dist.get_rank() != 0:
                    dist.barrier()

            def __exit__(self, *error):
                if dist.get_rank() == 0:
                    dist.barrier()
        """,
    )


SYNC = """
    import torch.distributed as dist

    def wait():
        if dist.is_initialized():
            {}

    class Together:
        def __exit__(self, *error):
            wait()
    """
USE = """
    import sync

    def download(local_rank):
        if local_rank == 0:
            with sync.Together():  # <- warning
                fetch()
    """


def test_a_context_manager_of_another_file():
    [finding] = check(RULE, {"sync.py": SYNC.format("dist.barrier()"), "use.py": USE})
    assert [(step.path, step.line) for step in finding.evidence] == [("use.py", 4), ("sync.py", 9), ("sync.py", 5)]


def test_a_callee_that_gains_a_collective():
    [finding] = check(RULE, {"sync.py": SYNC.format("dist.barrier()")}, {"sync.py": SYNC.format("pass"), "use.py": USE})
    assert (finding.cause.path, finding.cause.line) == ("sync.py", 5)


def test_a_rank_is_known_by_where_it_comes_from():
    job = """
        import torch.distributed as dist

        def leads():
            if not dist.is_initialized():
                return True
            return dist.get_rank() == 0
        """
    use = """
        import torch.distributed as dist
        from job import leads

        class Worker:
            def __init__(self, config):
                self.first = leads()
                self.adapts = config.lora.rank > 0

            def save(self):
                if self.first:
                    dist.barrier()  # <- warning

            def merge(self, tensor):
                global_rank = tensor.dim()
                if self.adapts or global_rank == 0:
                    dist.barrier()
        """
    check(RULE, {"job.py": job, "use.py": use})


def test_a_group_is_followed_through_a_helper():
    check(
        RULE,
        """
        import torch.distributed as dist

        def average(loss, among=None):
            dist.all_reduce(loss, dist.ReduceOp.AVG, among)

        def everyone(loss):
            if dist.get_rank() == 0:
                average(loss)  # <- warning

        def one_stage(loss, stages, replicas):
            if dist.get_rank(stages) == 0:
                average(loss, replicas)
        """,
    )


def test_a_rank_that_stops_the_job_leaves_none_waiting():
    check(
        RULE,
        """
        import torch.distributed as dist

        def dump(batches):
            if dist.get_rank() == 0:
                for batch in batches:
                    if show(batch):
                        break
                raise SystemExit
            dist.barrier()

        def convert():
            if dist.get_rank() == 0:
                try:
                    write()
                except OSError:
                    dist.barrier()
                    raise
            dist.barrier()
        """,
    )


def test_the_weights_of_a_sharded_model():
    check(
        RULE,
        """
        import torch.distributed as dist
        from torch.distributed.fsdp import FullyShardedDataParallel as Sharded

        def write(net):
            store(net.state_dict())

        def fit(network, scheduler):
            wrapped = Sharded(network).cuda()
            weights = wrapped.state_dict()
            if dist.get_rank() == 0:
                store(wrapped.state_dict())  # <- warning
                write(wrapped)  # <- warning
                wrapped.save_pretrained("out", state_dict=weights)
                store(scheduler.state_dict())
        """,
    )


def test_ranks_that_leave_early():
    check(
        RULE,
        """
        import torch.distributed as dist

        def stops(epochs, loss):
            for _ in range(epochs):
                dist.all_reduce(loss)
                if dist.get_rank() == 0 and is_worse():
                    break  # <- warning

        def stops_by_a_flag(accelerator, batches):
            stop = False
            for loss in batches:
                accelerator.backward(loss)
                if accelerator.is_main_process:
                    stop = is_worse()
                if stop:
                    break  # <- warning

        def finds_it_done(accelerator):
            if accelerator.is_main_process:
                if is_done():
                    return  # <- warning
                convert()
            accelerator.wait_for_everyone()

        def agrees(epochs):
            for _ in range(epochs):
                stop = [False]
                if dist.get_rank() == 0:
                    stop = [is_worse()]
                    for name in names():
                        if name:
                            break
                dist.broadcast_object_list(stop)
                if stop[0]:
                    break

        def only_logs(losses):
            for loss in losses:
                dist.all_reduce(loss)
                if dist.get_rank() != 0:
                    continue
                print(loss)

        def all_leave(losses):
            for loss in losses:
                dist.all_reduce(loss)
                if loss < 1:
                    if dist.get_rank() == 0:
                        return loss
                    return None
        """,
    )
