"""The tokens that services issue, and the stand-ins that take their place before anything else reads a file.

A stand-in has its token's prefix and length, so lines keep their layout. Equal tokens get equal stand-ins.
"""

import codecs
import hashlib
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

_MARK = "REDACTED"
_STAND_IN = re.compile(f"{_MARK}[A-P]{{8}}")
# Between a name and its value, in code, a config, a command or a notebook's JSON.
_IS = r"""[\\"'\]]{0,3}(?:: ?str)?[ \t]{0,8}[=:, ][ \t]{0,8}[\\"']{0,2}(?:\$\{\w{1,40}:?-)?"""
_FIRST_ARGUMENT = r"""(?:\s|\\n){0,40}(?:key ?= ?)?[\\"']{1,2}"""
_HEX_KEY = r"(?P<body>[0-9a-f]{40})"
_AWS_KEY = r"(?P<body>[A-Za-z0-9/+]{40})"

# Each starts with plain text, which a search skips to many times faster than it tries alternatives.
_FORMS = {
    "Hugging Face token": [r"hf_(?P<body>[A-Za-z0-9]{34})"],
    "GitHub token": [r"gh[pousr]_(?P<body>[A-Za-z0-9]{36,251})", r"github_pat_(?P<body>\w{82})"],
    "Weights & Biases key": [
        rf"wandb(?:_v1_|[_.](?:api_)?key{_IS}|\.login\({_FIRST_ARGUMENT}| login (?:--\w+ )?)"
        r"(?P<body>(?<=_v1_)\w{60,100}|[0-9a-f]{40})",
        rf"WANDB_(?:API_)?KEY{_IS}{_HEX_KEY}",
    ],
    "model API key": [
        r"sk-(?:ant-[a-z]{3,5}\d\d-|proj-|svcacct-|admin-|or-v1-|(?=[A-Za-z0-9]{20}T3BlbkFJ))(?P<body>[\w-]{48,250})"
    ],
    "NVIDIA API key": [r"nvapi-(?P<body>[\w-]{64})"],
    "AWS secret key": [rf"secret_access_key{_IS}{_AWS_KEY}", rf"SECRET_ACCESS_KEY{_IS}{_AWS_KEY}"],
    "Google API key": [r"AIza(?P<body>[\w-]{35})"],
    "Google Cloud private key": [
        rf"private_key{_IS}-{{5}}BEGIN PRIVATE KEY-{{5}}\\{{1,2}}n(?P<body>[A-Za-z0-9/+=\\]{{200,4000}})(?=-)"
    ],
    "Azure storage key": [r"AccountKey=(?P<body>[A-Za-z0-9/+]{86})"],
}
_PATTERNS = [(kind, re.compile(form.encode())) for kind, forms in _FORMS.items() for form in forms]
_ENDS = re.compile(rb"(?!\w)")
_STARTS = re.compile(rb"(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})")
_FILLER = re.compile(rf"(.)\1{{7}}|{_MARK}|EXAMPLE")
# Azure's emulator has one key, which its manual prints.
_PUBLISHED = ("Eby8vdM02xNOcqFl",)
_WIDE_MARKS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
# A run reads a file several times, and a digest costs far less than the search.
_FOUND_CLEAN: set[bytes] = set()


class Credential(NamedTuple):
    """`secret` is the token less its prefix."""

    kind: str
    secret: str
    line: int

    @property
    def stand_in(self) -> str:
        """What is read in the secret's place."""
        digest = hashlib.sha256(self.secret.encode()).digest()[:8]
        return (_MARK + "".join(chr(ord("A") + byte % 16) for byte in digest)).ljust(len(self.secret), "x")


def credentials_in(data: bytes) -> list[Credential]:
    """Those in a file's bytes, less the placeholders."""
    if encoding := _WIDE_MARKS.get(data[:2]):
        data = data.decode(encoding, "replace").encode()
    found, line, counted = [], 1, 0
    for start, kind, secret in sorted(_matches(data)):
        line, counted = line + data.count(b"\n", counted, start), start
        found.append(Credential(kind, secret, line))
    return found


def masked(data: bytes) -> bytes:
    """The bytes with a stand-in for each credential."""
    if (digest := hashlib.sha256(data).digest()) in _FOUND_CLEAN:
        return data
    encoding = _WIDE_MARKS.get(data[:2], "ascii")
    if not (stand_ins := {one.secret.encode(encoding): one.stand_in.encode(encoding) for one in credentials_in(data)}):
        _FOUND_CLEAN.add(digest)
        return data
    # A key that is known by the name beside it may stand elsewhere in the file without one.
    secrets = b"|".join(map(re.escape, sorted(stand_ins, key=len, reverse=True)))
    return re.sub(secrets, lambda found: stand_ins[found[0]], data)


def holds_a_stand_in(text: str) -> bool:
    """Whether writing this text to a file would put a stand-in where a token was."""
    return _STAND_IN.search(text) is not None


def _matches(data: bytes) -> Iterator[tuple[int, str, str]]:
    for kind, pattern in _PATTERNS:
        for found in pattern.finditer(data):
            is_whole = _STARTS.match(data, found.start()) and _ENDS.match(data, found.end())
            if is_whole and _is_random(secret := found["body"].decode()):
                yield found.start("body"), kind, secret


def _is_random(body: str) -> bool:
    """People fill a placeholder with one letter, the alphabet or words, and a generator does none of these."""
    if _FILLER.search(body) or body.startswith(_PUBLISHED) or len(set(body)) < 10:
        return False
    if sum(ord(after) - ord(before) == 1 for before, after in pairwise(body.lower())) > len(body) / 3:
        return False
    letters = list(filter(str.isalpha, body))
    if set(letters) <= set("abcdef"):
        return True
    capitals = sum(map(str.isupper, letters)) / len(letters)
    vowels = sum(letter in "aeiouAEIOU" for letter in letters) / len(letters)
    # A half and a fifth by chance; words have fewer capitals and twice the vowels.
    return 0.15 < capitals < 0.85 and not (capitals < 0.33 and vowels > 0.34)
