import pytest

from tests.rules.marked import check

RULE = "training-loop"

DATA = """
    from torch.utils.data import DataLoader
    from torch.utils.data.distributed import DistributedSampler

    def load(rows):
        return DataLoader(rows, sampler=DistributedSampler(rows))

    def reshuffle(loader, epoch):
        loader.sampler.{}(epoch)
    """
FIT = """
    from data import load, reshuffle

    def one_epoch(model, loader):
        for step, batch in enumerate(loader):  {}
            model(batch).backward()

    def fit(model, rows, accelerator):
        loader, held_out = load(rows), load(rows)
        prepared = accelerator.prepare(loader)
        for epoch in range(3):
            # loader.sampler.set_epoch(epoch)
            reshuffle(loader, epoch)
            one_epoch(model, loader)
            for batch in held_out:
                model(batch)
            for batch in prepared:
                model(batch).backward()
        for batch in loader:
            model(batch).backward()
    """


@pytest.mark.parametrize(("method", "mark"), [("set_epoch", ""), ("describe", "# <- warning")])
def test_a_sampler_is_followed_to_the_loop_that_trains(method, mark):
    check(RULE, {"data.py": DATA.format(method), "fit.py": FIT.format(mark)})


def test_steps_with_and_without_clearing():
    check(
        RULE,
        """
        import torch

        def once_an_epoch(model, batches, scaler):
            adam = torch.optim.Adam(model.parameters())
            schedule = torch.optim.lr_scheduler.StepLR(adam, 1)
            for epoch in range(3):
                adam.zero_grad()
                for batch in batches:
                    scaler.scale(model(batch)).backward()
                    scaler.step(adam)  # <- warning
                    schedule.step()

        def accumulates(model, optimizer, batches):
            for parts in batches:
                for part in parts:
                    model(part).backward()
                optimizer.step()
                clear(model)

        def clear(model):
            model.zero_grad()

        def learn(optimizer, loss):
            loss.backward()
            optimizer.step()  # <- warning

        def learn_cleared(optimizer, loss):
            loss.backward()
            optimizer.step()

        def in_helpers(optimizer, losses):
            for loss in losses:
                learn(optimizer, loss)
            for loss in losses:
                optimizer.zero_grad()
                learn_cleared(optimizer, loss)

        def prepared(accelerator, adam, losses):
            optimizer = accelerator.prepare(adam)
            for loss in losses:
                accelerator.backward(loss)
                optimizer.step()  # <- warning
                report(optimizer)

        def report(optimizer):
            print(optimizer.param_groups)

        def by_a_hook(optimizer, losses, hooks):
            for loss in losses:
                loss.backward()
                optimizer.step()
                hooks.after_step(optimizer=optimizer)

        def by_an_engine(engine, losses):
            for loss in losses:
                engine.backward(loss)
                engine.step()
        """,
    )


def test_gradients_that_are_cleared_by_hand():
    check(
        RULE,
        """
        def by_hand(weight, optimizer, losses):
            for loss in losses:
                loss.backward()
                optimizer.step()
                weight.grad = None
        """,
    )


NET = """
    from torch import nn

    class Net(nn.Module):
        def __init__(self):
            self.last = nn.{}(dim=1)

        def forward(self, x):
            return self.last(x)
    """
LOSS = """
    from torch import nn
    from net import Net

    def loss(x, labels, teacher):
        criterion = nn.CrossEntropyLoss()
        criterion(x, teacher.softmax(-1))
        nn.BCELoss()(x.sigmoid(), labels)
        return criterion(Net()(x).view(-1, 3), labels)  # <- warning
    """


def test_a_model_that_gains_a_softmax():
    check(RULE, {"net.py": NET.format("Softmax")}, {"net.py": NET.format("LogSoftmax"), "loss.py": LOSS})


@pytest.mark.parametrize(("helper", "mark"), [("one.grad = None", ""), ("print(one)", "# <- warning")])
def test_a_helper_may_clear_the_gradients_by_hand(helper, mark):
    loop = f"""
        import torch
        from tidy import tidy

        def fit(model, batches):
            optimizer = torch.optim.SGD(model.parameters())
            for batch in batches:
                tidy(model.parameters())
                model(batch).backward()
                optimizer.step()  {mark}
    """
    check(RULE, {"fit.py": loop, "tidy.py": f"def tidy(tensors):\n    for one in tensors:\n        {helper}\n"})
