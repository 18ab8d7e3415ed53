from tests.rules.marked import check, fixed

RULE = "rank-as-device"


def test_every_spelling_of_a_rank_and_of_a_device():
    check(
        RULE,
        """
        import os
        import horovod.torch as hvd
        import torch
        from torch import distributed as dist

        class Worker:
            def __init__(self):
                self.rank = dist.get_rank() if dist.is_initialized() else 0

            def place(self, model, accelerator):
                model.to(self.rank)  # <- warning
                DDP(model, device_ids=[self.rank])  # <- warning
                torch.device("cuda", int(os.environ.get("SLURM_PROCID", 0)))  # <- warning
                torch.device(f"cuda:{self.trainer.global_rank}")  # <- warning
                torch.device("cuda:%d" % self.rank)  # <- warning
                torch.device("cuda:{}".format(self.rank))  # <- warning
                torch.cuda.set_device(hvd.rank())  # <- warning
                load(device_map={"": accelerator.process_index})  # <- warning
                os.environ["CUDA_VISIBLE_DEVICES"] = str(self.rank)  # <- warning

        def misnamed():
            local_rank = dist.get_rank()
            torch.cuda.set_device(local_rank)  # <- warning

        def beside_the_local_one(rank, local_rank):
            torch.cuda.set_device(rank)  # <- warning
        """,
    )


def test_ranks_that_fit():
    check(
        RULE,
        """
        import os
        import torch

        def spawned(rank):
            torch.cuda.set_device(rank)

        def local(model, mesh):
            rank = int(os.environ["LOCAL_RANK"])
            model.to(rank)
            model.to(mesh.get_local_rank())
            index = torch.distributed.get_rank()
            index %= torch.cuda.device_count()
            model.cuda(index)
        """,
    )


def test_one_machine_and_tests():
    code = "import torch\ntorch.cuda.set_device(torch.distributed.get_rank())"
    check(RULE, {"run.py": f"{code}  # <- suspected\nmp.spawn(run)", "tests/test_run.py": code})


def test_the_fix_uses_the_local_rank_at_hand():
    assert fixed(RULE, "def run(model, rank, local_rank):\n    model.to(rank)\n").endswith("model.to(local_rank)\n")


def test_a_rank_is_followed_through_helpers_containers_and_calls():
    job = "from accelerate import Accelerator\ndef place():\n    return Accelerator().process_index\n"
    use = """
        import torch
        from job import place

        def pin(index):
            # Single node only.
            torch.cuda.set_device(index)  # <- warning

        def load(loader):
            pin(place())
            where = {"": place()}  # <- warning
            loader.from_pretrained("x", device_map=dict(model=place()))  # <- warning
            return loader.from_pretrained("x", device_map=where)
        """
    check(RULE, {"job.py": job, "use.py": use})
