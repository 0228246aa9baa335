"""Credentials in a text: by a vendor's pattern, or by a keyword beside a value that looks like one.

A hit refuses a write or keeps a file out of git, so pointers, placeholders, hashes and ids must
not be hits. Large patterns are compiled on first use, by `re`'s own cache.
"""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lucid.text import passwords
from lucid.text.credential_words import Label, labels_in, lower_case
from lucid.text.secret_values import Span, is_placeholder, is_random, is_speakable, password_shape
from lucid.text.words import STOP_WORDS

MASK = "••••••••"


class Secret(NamedTuple):
    start: int
    end: int
    value: str
    what: str  # a plain phrase, such as "a GitHub token"

    @property
    def sure(self) -> bool:
        """Return whether its own shape shows it, and not only a word beside it."""
        return self.what not in ("a credential", "a key", "a token", "a password", "a PIN")


# What it is, a piece of text that it must hold, and its pattern. The value is the last group.
_VENDORS = (
    ("a GitHub token", "gh", r"gh[pousr]_[A-Za-z0-9]{30,}"),
    ("a GitHub token", "github_pat_", r"github_pat_\w{30,}"),
    ("a GitLab token", "glpat-", r"glpat-[\w-]{20,}"),
    ("an Anthropic API key", "sk-ant-", r"sk-ant-[\w-]{20,}"),
    ("an API key", "sk-", r"sk-[\w-]{20,}"),
    ("a Stripe key", "k_", r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}"),
    ("a webhook secret", "whsec_", r"whsec_[A-Za-z0-9+/]{20,}"),
    ("an AWS access key", "IA", r"A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])"),
    ("a Google API key", "AIza", r"AIza[\w-]{30,}"),
    ("a Google client secret", "GOCSPX-", r"GOCSPX-[\w-]{20,}"),
    ("a Google access token", "ya29.", r"ya29\.[\w-]{30,}"),
    ("a Slack token", "xox", r"xox[abeprs]-[A-Za-z0-9-]{20,}"),
    ("a Slack token", "xapp-", r"xapp-\d-[A-Za-z0-9-]{20,}"),
    ("a Slack webhook", "hooks.slack", r"hooks\.slack\.com/services/\w+/\w+/([A-Za-z0-9]{20,})"),
    ("a Discord webhook", "/api/webhooks/", r"api/webhooks/\d+/([\w-]{30,})"),
    ("a Telegram bot token", ":AA", r"(?:bot)?(\d{8,11}:AA[\w-]{30,})"),
    ("a Hugging Face token", "hf_", r"hf_[A-Za-z0-9]{30,}"),
    ("an npm token", "npm_", r"npm_[A-Za-z0-9]{30,}"),
    ("a PyPI token", "pypi-", r"pypi-AgE[\w-]{30,}"),
    ("a Shopify token", "shp", r"shp(?:at|ca|pa|ss)_[A-Za-z0-9]{24,}"),
    ("a SendGrid key", "SG.", r"SG\.[\w-]{16,}\.[\w-]{30,}"),
    ("a Groq key", "gsk_", r"gsk_[A-Za-z0-9]{30,}"),
    ("a Notion token", "ntn_", r"ntn_[A-Za-z0-9]{30,}"),
    ("a Linear key", "lin_api_", r"lin_api_[A-Za-z0-9]{30,}"),
    ("a DigitalOcean token", "_v1_", r"do[opr]_v1_[a-f0-9]{40,}"),
    ("a Tailscale key", "tskey-", r"tskey-[\w-]{20,}"),
    ("an age private key", "AGE-SECRET-KEY-", r"AGE-SECRET-KEY-(?:PQ-)?1[A-Z0-9]{50,}"),
    ("a signed web token", "eyJ", r"eyJ(?<![\w-]eyJ)[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{16,}"),
)
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\n)+(?:[\w-]+: .{0,80}\s+){0,3}"
    r"((?:[A-Za-z0-9+/=]{16,}(?:\s|\\n)*)+[A-Za-z0-9+/=]*)"
)
_URL_PASSWORD = r"://[^\s/:@]{0,64}:([^\s/@]{4,128}(?:@[^\s/@]{1,64})?)@[\w\[]"

# What makes a bare "key" a credential, and what makes it a name.
_SECRET_KEY = r"(?:api|access|secret|private|licen[cs]e|app|auth|admin|master|stream|signing)\W?_?$"
_OPEN_KEY = (
    r"(?:sheet|spreadsheet|doc|public|pub|publishable|site|host|gpg|pgp|ssh|file|object|cache"
    r"|primary|foreign|sort|issue|project|partition|idempotency|item|row|page|next|cite)[\W_]?$"
)
# Words that, standing between a keyword and a value, say that the value is no credential.
_NAMES_SOMETHING = (
    r"(?<![a-z])(?:id|ids|uuid|guid|commit|hash|sha\d*|md5|checksum|digest|fingerprint|serial|rev"
    r"|revision|address|contract|mint|public|pubkey|name|named|called|item|entry|folder|version"
    r"|ssid|user|username|model|number|ref|reference|ssh-\w+)(?![a-z])[\W_]*(?:is\W+)?$"
)
_LINK = (
    r"""(?: lautet |[\s"'`*\])]{0,4}(?:[:=：]|=>|\s(?:is|ist|es|est|é|to|now)\s|[是为為は]"""
    r"""|[은는]\s)?)[\s"'`*「]{0,4}"""
)
# A piece of text that the command must hold, and its pattern up to the password.
_COMMANDS = (
    ("nmcli ", r"nmcli [^\n]{0,80}? password "),
    ("chpasswd", r"echo ['\"]?[\w.-]{1,32}:(?=\S{4,66} \| (?:sudo )?chpasswd)"),
    ("uth", r"uth(?:=|\b)\(['\"][\w.@-]{1,64}['\"], ?(?=['\"])"),
    (" p:", r"\bu: ?[\w.@-]{1,64},? p: ?"),
    ("SSID", r"SSID:? [^\n,]{1,32}, key(?::| is)? "),
    ("IDENTIFIED BY", r"IDENTIFIED BY (?=')"),
    ("PASSWORD '", r"PASSWORD (?=')"),
)
# These all have one of a few options, which most texts lack, so one search rules them out.
_OPTION = re.compile(r" -(?:[pPauUS]|-user)")
_COMMANDS_WITH_OPTION = (
    ("sshpass", r"sshpass -p ?"),
    ("mysql", r"mysql\w{0,9} [^\n]{0,80}?(?<= )-p"),
    ("redis-cli", r"redis-cli [^\n]{0,80}?(?<= )-a "),
    ("curl ", r"curl [^\n]{0,80}?(?<= )(?:-u|--user) ['\"]?[\w.@-]{1,64}:"),
    ("smbclient", r"smbclient [^\n]{0,80}?-U ['\"]?[\w.@-]{1,64}%"),
    (" -p ", r" (?:-u|--user(?:name)?) [\w.@-]{1,64} -p (?![\d:]+\s)"),
    ("zip ", r"zip (?:-\w+ ){0,3}-P ?"),
    ("7z", r"7za? [^\n]{0,80}?(?<= )-p"),
    ("| sudo -S", r"echo (?=\S{4,66} \| sudo -S)"),
)
_SEED_PHRASE = (
    r"(?:seed(?: phrase| words)?|recovery (?:phrase|words)|mnemonic(?: phrase)?|助记词)"
    r"(?: is|是)?[\s:：=`'\"]{1,4}((?:[a-z]{3,8} ){11,23}[a-z]{3,8})\b"
)
_PIN = (
    r"(?:pin(?: code)?|(?:door|gate|alarm|safe|lockbox|keypad) (?:code|combination))"
    r"(?: (?:for|of|on|to) [\w .-]{1,30}?(?=:| is ))?\**(?: is |:?\** |=|：)`?"
    r"(\d{4,8}|\d\d(?:-\d\d){2,3})(?![\w-]|[.:]\d)"
)
# A pair of brackets, as in "chart(1).png", belongs to a link. A closing one alone ends it.
_WEB_LINK = r"""https?://(?:\([^\s"'<>()]*\)|[^\s"'<>)])+"""
# A link that grants one file for a while is no credential, whatever its parameters are called.
_SIGNED_LINK = (
    r"(?i)[?&;](?:x-(?:amz|goog|oss|tos)-\w+|sig|signature|expires|key-pair-id|jwt)="
    r"|\.(?:png|jpe?g|gif|webp|svg|avif|mp4|pdf)\?"
)
_RECOVERY_CODES = (
    r"(?:recovery|backup|2fa) codes?(?: (?:for|of) [\w .-]{1,30}?)?\**(?::\**| is| are)\s{1,3}`?"
    r"((?:(?=[a-z-]{0,12}\d)[a-z\d]{4,12}"
    r"(?:[ -][a-z]{0,4}\d[a-z\d]{0,8}|-[a-z]{4,6}){0,5}(?:[,;] |\b)){1,20})(?<! )"
)
# Japanese has no spaces, so only a number and the sentence's end show where such a password is.
_KANA_PASSWORD = r"パスワード(?:は|[:：] ?)「?([ぁ-んァ-ヶー]{2,20}\d{2,12})(?=」|です|。|\s|\Z)"
_APP_PASSWORD = r"pp password(?: is|:) [`\"]?((?!xxxx)[a-z]{4}(?: [a-z]{4}){3})\b"
_UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_RUN = r"[A-Za-z0-9](?:[\w+/.~:-]|%[0-9A-Fa-f]{2}){7,}={0,2}"
_NOT_SPACE = b" " * 33 + b"x" * 223  # a table for `bytes.translate`
_LONG_WORD = b"x" * 20  # as that table spells it
# Letters that meet digits or capitals: without them nothing near a label is random.
_JUMBLE = re.compile(r"[0-9][A-Za-z]|[a-z][A-Z]")
_PIN_SIGNS = [re.compile(rf"{word}[^\n\d]{{0,45}}\d\d[\d-]\d") for word in ("pin", " co[dm]")]
_ASSIGNED = r"\w*=['\"]?\w[^\s=]*\s"  # the keyword has had its value, as in `secret=none `
_LONGEST_VALUE = 8192
_REACH = 70  # how many characters may stand between a keyword and its value


def find_secrets(text: str) -> list[Secret]:
    """Return every credential in the text, in order and not overlapping."""
    lowered = lower_case(text)
    candidates = [*_by_shape(text, lowered), *_by_label(text, lowered)]
    if not candidates:
        return []
    found: list[Secret] = []
    # The sort is stable, so of two that start together the vendor's, which says more, is kept.
    for secret in sorted(_outside_signed_links(text, candidates), key=lambda s: s.start):
        if not found or secret.start >= found[-1].end:
            found.append(secret)
        elif secret.end > (last := found[-1]).end:
            found[-1] = last._replace(end=secret.end, value=text[last.start : secret.end])
    return found


def mask(text: str) -> str:
    """Return the text with each credential hidden."""
    return replace_secrets(text, find_secrets(text), MASK)


def replace_secrets(text: str, secrets: list[Secret], replacement: str) -> str:
    """Return the text with the replacement in place of each of its secrets."""
    return replace_spans(text, [(secret.start, secret.end) for secret in secrets], replacement)


def replace_spans(text: str, spans: Sequence[Span], replacement: str) -> str:
    """Return the text with the replacement in place of each span. They must be in order."""
    ends = [0, *(end for _, end in spans)]
    starts = [*(start for start, _ in spans), len(text)]
    return replacement.join(text[end:start] for end, start in zip(ends, starts, strict=True))


def _outside_signed_links(text: str, secrets: list[Secret]) -> list[Secret]:
    suspects = ("an AWS access key", "a signed web token")
    if "://" not in text:
        return secrets
    links = re.finditer(_WEB_LINK, text)
    edges = [at for link in links if re.search(_SIGNED_LINK, link[0]) for at in link.span()]
    return [
        secret
        for secret in secrets
        if bisect(edges, secret.start) % 2 == 0 or (secret.sure and secret.what not in suspects)
    ]


def _long_words(text: str) -> str:
    """Return the words that are long enough to be tokens. They are far less to search through."""
    outline = text.encode("ascii", "replace").translate(_NOT_SPACE)
    words = re.finditer(_LONG_WORD + b"x*", outline) if _LONG_WORD in outline else ()
    return " ".join([text[word.start() : word.end()] for word in words])


def _by_shape(text: str, lowered: str) -> Iterator[Secret]:
    long_words = _long_words(text)
    for what, sign, pattern in _VENDORS if long_words else ():
        if sign in long_words and re.search(pattern, long_words, re.ASCII):
            # With the pattern first, the engine skips ahead to its opening letters.
            for match in re.finditer(rf"{pattern}(?:%[0-9A-F]{{2}}[\w-]*)*", text, re.ASCII):
                before = text[max(0, match.start() - 3) : match.start()]
                starts_word = re.search(r"(?:^|[^\w-]|%..|\\n)$", before, re.ASCII)
                if starts_word and is_random(match[match.lastindex or 0], 8):
                    yield _secret(match, what)
    if "PRIVATE KEY" in text:
        for match in re.finditer(_PRIVATE_KEY, text):
            value = match[1].rstrip()
            yield Secret(match.start(1), match.start(1) + len(value), value, "a private key")
    if "://" in text and "@" in text:
        for match in re.finditer(_URL_PASSWORD, text):
            user = match[0][3:].partition(":")[0]
            if password_shape(match[1]) and match[1] != user:
                yield _secret(match, "a password in a URL")
    has_seed = any(word in lowered for word in ("seed", "recovery ", "mnemonic", "助记词"))
    for match in re.finditer(_SEED_PHRASE, lowered) if has_seed else ():
        # A sentence of that length has small words in it, and a wallet's list has few.
        words = match[1].split()
        if sum(word in STOP_WORDS for word in words) <= len(words) / 6 < len(set(words)) / 4:
            yield Secret(*match.span(1), text[match.start(1) : match.end(1)], "a credential")
    if "pp password" in text:
        for match in re.finditer(_APP_PASSWORD, text):
            if not all(map(is_speakable, match[1].split())):
                yield _secret(match, "a password")
    if "パスワード" in text:
        yield from (_secret(match, "a password") for match in re.finditer(_KANA_PASSWORD, text))
    if "recovery code" in lowered or "backup code" in lowered or "2fa code" in lowered:
        for match in re.finditer(_RECOVERY_CODES, lowered):
            if len(match[1]) >= 8 and not is_placeholder(match[1]):
                yield Secret(*match.span(1), text[match.start(1) : match.end(1)], "a credential")
    commands = _COMMANDS + _COMMANDS_WITH_OPTION if _OPTION.search(text) else _COMMANDS
    for sign, command in commands:
        if sign in text:
            for match in re.finditer(rf"{command}['\"]?([^\s'\"`]{{4,64}})", text):
                if password_shape(match[1]):
                    yield _secret(match, "a password")
    has_pin = any(sign.search(lowered) for sign in _PIN_SIGNS)
    for match in re.finditer(_PIN, lowered) if has_pin else ():
        is_verb = text.startswith(("pin ", "Pin "), match.start()) and " is " not in match[0]
        is_postal = lowered.endswith(("postal ", "area ", "zip "), 0, match.start())
        if not (is_verb or is_postal) and not lowered[match.start() - 1 : match.start()].isalpha():
            yield _secret(match, "a PIN")


def _by_label(text: str, lowered: str) -> Iterator[Secret]:
    labels = list(labels_in(lowered))
    chosen = list(passwords.in_pairs(text, labels)) if "/" in text or ":" in text else []
    for label in labels:
        if "password" in label.kind:
            chosen += passwords.after_label(text, label)
        elif "token" in label.kind:
            chosen += passwords.after_token_label(text, label)
        if _JUMBLE.search(text, max(0, label.start - 60), label.end + _REACH + 30):
            yield from _random_values(text, label)
    for start, end in chosen:
        yield Secret(start, end, text[start:end], "a password")


def _random_values(text: str, label: Label) -> Iterator[Secret]:
    lead = text[max(0, label.start - 14) : label.start].lower()
    if label.kind in ("key", "token") and re.search(_OPEN_KEY, lead):
        return
    if label.word == "api" and not re.compile(r"\** ?[:：=]").match(text, label.end):
        return
    what, shortest = "a credential", 12
    if "password" in label.kind or label.word in ("login", "creds", "sudo", "wifi", "wi-fi"):
        what, shortest = "a password", 8
    elif label.kind == "key":
        what, shortest = "a key", 12 if re.search(_SECRET_KEY, lead) else 16
    elif label.word == "token":
        what = "a token"
    for start, value in _values_near(text, label.start, label.end, shortest):
        line = text[max(0, label.start - 30) : label.start].rpartition("\n")[2]
        is_commit = "commit " in line.lower() and re.fullmatch("[0-9a-f]{7,16}", value)
        if not is_commit:
            yield Secret(start, start + len(value), value, what)


def _values_near(text: str, start: int, end: int, shortest: int) -> Iterator[tuple[int, str]]:
    """Yield a random value that follows the keyword in its sentence, or stands before it."""
    run = re.compile(_RUN, re.ASCII)
    for match in run.finditer(text, end, end + _REACH + 130):
        gap = text[end : match.start()]
        if len(gap) > _REACH or re.search(r"[.!?]\s|[。；;]|[^:：=]\n|\n\s*\n", gap):
            break
        if re.match(_ASSIGNED, gap):
            break
        at, value = match.start(), match[0].rstrip(".:/")
        if "://" in value and text[start:end].lower() == "webhook":
            value = value.rpartition("/")[2]
            at += match[0].rindex(value)
        elif "://" in value or gap.endswith(("/", "$", "{", "<", "@", "#", ".")):
            continue
        if re.fullmatch(_UUID, value) and not re.fullmatch(rf"(?: ?\(\w+\))?{_LINK}", gap):
            continue
        # Far from its keyword, a short value is more likely to be an id.
        enough = shortest if len(gap) < 30 else max(shortest, 12)
        if _is_value(value, enough) and not re.search(_NAMES_SOMETHING, gap.lower()):
            # The search saw only the start of a long value.
            whole = run.match(text, at, at + _LONGEST_VALUE)
            yield at, whole[0].rstrip(".:/") if whole else value
            return
    before = max(0, start - 200)
    if not re.search(
        r"(?:(?:as|is) (?:the|my|our) |\()[\w ]{0,24}$", text[max(0, start - 32) : start]
    ):
        return
    behind = (
        r"(?<![\w/.-])([A-Za-z0-9][\w+-]{11,})[`\"']? (?:(?:as|is) (?:the|my|our) |\()[\w ]{0,24}$"
    )
    if (named := re.search(behind, text[before:start], re.ASCII)) and _is_value(named[1], shortest):
        yield before + named.start(1), named[1]


def _is_value(value: str, shortest: int) -> bool:
    if re.fullmatch(_UUID, value) or re.fullmatch(r"(?:[A-Z0-9]{4,6}-){3,}[A-Z0-9]{4,6}", value):
        return is_random(value.replace("-", ""), shortest)
    # An account's address, a public key, a digest or a file's name.
    if re.fullmatch(
        r"0x[0-9a-fA-F]{40}|(?:pk_|age1|AAAA[B-E]\d|(?i:sha\d+[:-])).*|.*\.[a-z]{2,5}", value
    ):
        return False
    return is_random(value, shortest)


def _secret(match: re.Match[str], what: str) -> Secret:
    group = match.lastindex or 0
    return Secret(match.start(group), match.end(group), match[group], what)
