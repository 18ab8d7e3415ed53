from tests.rules.marked import check, found

RULE = "unsafe-load"


def test_the_level_follows_where_the_data_comes_from():
    code = """
    import argparse, io, os, pickle, urllib.request
    import joblib, numpy as np, pandas as pd, requests, torch, yaml
    from fastapi import Request
    from hub import fetch

    class Statistics:
        def __init__(self, name):
            self.folder = fetch(name)

        def read(self):
            with open(os.path.join(self.folder, "stats.pkl"), "rb") as stream:
                return pickle.load(stream)  # <- warning

    def remote(url):
        pickle.loads(requests.get(url).content)  # <- warning
        np.load(io.BytesIO(requests.get(url).content), allow_pickle=True)  # <- warning
        urllib.request.urlretrieve(url, "model.joblib")
        joblib.load("model.joblib")  # <- warning

    async def serve(request: Request):
        return pickle.loads(await request.body())  # <- warning

    def config(file):
        yaml.unsafe_load(open(file))  # <- warning
        return yaml.load(open(file), yaml.CLoader)  # <- warning

    def table(file):
        return pd.read_pickle(file)  # <- suspected

    def main():
        args = argparse.ArgumentParser().parse_args()
        np.load(args.input, allow_pickle=True)  # <- note
    """
    hub = "import huggingface_hub\ndef fetch(name) -> str:\n    return huggingface_hub.snapshot_download(name)\n"
    check(RULE, {"example.py": code, "hub.py": hub})


def test_what_is_safe_or_the_program_s_own():
    code = """
    import pickle
    import numpy as np, requests, torch, yaml
    from ruamel.yaml import YAML

    def store(value, cache):
        with open(cache, "wb") as stream:
            pickle.dump(value, stream)

    def restore(cache):
        with open(cache, "rb") as stream:
            return pickle.load(stream)

    def others(url, file, message):
        pickle.loads(message)
        pickle.load(open("data/vocabulary.pkl", "rb"))
        np.load(file)
        np.load(file, allow_pickle=False)
        yaml.load(open(file), Loader=yaml.SafeLoader)
        yaml.load(open(file), Loader=yaml.FullLoader)
        YAML().load(open(file))
        pickle.loads(requests.get(url).content)  # nosec
        torch.hub.download_url_to_file(url, "known.pkl", hash_prefix="0a1b")
        pickle.load(open("known.pkl", "rb"))
    """
    check(RULE, {"example.py": code, "tests/test_io.py": "import yaml\ndef read(path): yaml.unsafe_load(path)"})


def test_remote_code_is_a_note_about_what_a_change_adds():
    old = "def first(name):\n    return load(name, trust_remote_code=True)\n"
    new = """
def second(name, trust):
    load(name, trust_remote_code=trust)
    load(name, trust_remote_code=True, revision="0a1b")
    return load(name, trust_remote_code=True)  # <- note
"""
    [added] = check(RULE, old + new, before=old)
    assert not added.assertive_only
    assert [one.assertive_only for one in found(RULE, old)] == [True]
