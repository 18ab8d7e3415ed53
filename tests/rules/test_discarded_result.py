from tests.rules.marked import check, fixed

RULE = "discarded-result"


def test_libraries_calls():
    check(
        RULE,
        """
        import dataclasses

        import datasets
        import numpy as np
        import torch

        class Batch:
            def contiguous(self):
                self.rows = self.rows.copy()
                return self

        def wrong(x, mask: torch.Tensor, logits, name, config, device):
            x.unsqueeze(0)  # <- warning
            mask.to(device)  # <- warning
            logits.detach()  # <- warning
            positions = torch.arange(logits.shape[1]) + 1
            positions.cuda()  # <- warning
            positions.contiguous()  # <- warning
            name.strip()  # <- warning
            name.replace("-", "_")  # <- warning
            torch.clamp(x, 0, 1)  # <- warning
            dataclasses.replace(config, steps=1)  # <- warning
            rows = datasets.load_dataset(name)
            rows.shuffle(seed=0)  # <- warning
            try:
                x.squeeze()  # <- warning
                return x, positions, rows
            except Exception:
                raise

        def right(x, model, batch, path, frame, finalizer, thread, device):
            model.to(device)
            torch.nn.Linear(1, 1).to(device)
            x.unsqueeze_(0)
            batch.contiguous()
            path.replace("other")
            frame.dropna(inplace=True)
            np.clip(x, 0, 1, out=x)
            finalizer.detach()
            thread.join()
            try:
                x.reshape(2, -1)
            except RuntimeError:
                return None
        """,
    )


def test_functions_of_the_repository():
    check(
        RULE,
        """
        import functools

        def renamed(metrics):
            clean = {}
            for key, value in metrics.items():
                clean[key.replace("@", "_")] = value
            return clean

        def scaled(x):
            x *= 2
            return x + 0

        def checked(x):
            assert x
            return x + 1

        def filled(rows):
            rows.append(0)
            return len(rows)

        @functools.cache
        def table(size):
            return list(range(size))

        def hook(x):
            return x

        def log(metrics):
            renamed(metrics)  # <- warning
            scaled(metrics)
            checked(metrics)
            filled(metrics)
            table(4)
            hook(metrics)
        """,
    )


def test_handles():
    check(
        RULE,
        """
        import torch
        import torch.distributed as dist

        def lost(x, grads):
            dist.all_reduce(x, async_op=True)  # <- warning
            unread = dist.irecv(x, 0)  # <- warning
            handles = []
            for grad in grads:
                handles.append(dist.all_reduce(grad, async_op=True))  # <- warning

        def kept(self, x, handles, overlap):
            self.handle = dist.all_reduce(x, async_op=True)
            handles.append(dist.all_reduce(x, async_op=True))
            dist.all_reduce(x, async_op=False)
            with dist._coalescing_manager():
                dist.all_reduce(x, async_op=True)
            handle = dist.isend(x, 1)
            return handle

        def waited_for_in_order(x, y):
            dist.all_reduce(x, async_op=True)
            dist.all_reduce(y, async_op=True).wait()
        """,
    )


def test_an_assignment_that_the_change_removed():
    before = "def step(loss, model):\n    loss = loss.detach()\n    model = model.to(0)\n    return loss, model\n"
    after = "def step(loss, model):\n    loss.detach()  # <- warning\n    model.to(0)\n    return loss, model\n"
    check(RULE, after, before)


def test_the_fix_keeps_the_result():
    assert fixed(RULE, "def f(x):\n    x.squeeze()\n    return x\n") == "def f(x):\n    x = x.squeeze()\n    return x\n"


def test_a_tensor_that_is_made_only_to_wake_the_device():
    code = """
    import torch

    def wake():
        torch.randn(1).cuda()
        noise = torch.randn(1)
        noise.cuda()  # <- warning
        return noise
    """
    check(RULE, code)
