from collections.abc import Iterator

import libcst as cst

from reviewer import Finding, PythonFile, PythonRule, Severity


class RankAsDevice(PythonRule):
    """A global rank is used as a GPU index.

    That works on one node and fails on every other. Use the local rank.
    """

    id = "rank-as-device"
    severity = Severity.WARNING
    question = "Can this code run on more than one node?"

    flags = ["torch.cuda.set_device(torch.distributed.get_rank())"]
    allows = ["torch.cuda.set_device(torch.distributed.get_rank() % torch.cuda.device_count())"]

    def on_call(self, call: cst.Call, file: PythonFile) -> Iterator[Finding]:
        if file.name_of(call.func) == "torch.cuda.set_device" and call.args:
            index = call.args[0].value
            if isinstance(index, cst.Call) and file.name_of(index.func) == "torch.distributed.get_rank":
                yield self.finding(file.locate(call), "This index is out of range on every node but the first.")
