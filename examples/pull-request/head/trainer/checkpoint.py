import torch


def save_checkpoint(model, path, step):
    torch.save({"model": model.state_dict(), "step": step}, path)


def resume(model, path):
    state = torch.load(path, map_location="cpu")
    model.load_state_dict(state["model"])
    return state["step"]
