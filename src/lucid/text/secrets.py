"""Credentials in a text: by a vendor's pattern, or by a keyword beside a value that looks like one.

A hit refuses a write or keeps a file out of git, so pointers, placeholders, hashes and ids must
not be hits. Patterns are compiled on first use, by `re`'s own cache.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lucid.text.words import STOP_WORDS

MASK = "••••••••"


class Secret(NamedTuple):
    start: int
    end: int
    value: str
    what: str  # a plain phrase, such as "a GitHub token"

    @property
    def sure(self) -> bool:
        """Whether its own shape shows it, and not only a word beside it."""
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
    ("an age private key", "AGE-SECRET-KEY-", r"AGE-SECRET-KEY-1[A-Z0-9]{50,}"),
    ("a signed web token", "eyJ", r"eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{16,}"),
)
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\n)+(?:[\w-]+: .{0,80}\s+){0,3}"
    r"((?:[A-Za-z0-9+/=]{16,}(?:\s|\\n)*)+[A-Za-z0-9+/=]*)"
)
_URL_PASSWORD = r"://[^\s/:@]{0,64}:([^\s/@]{4,128})@[\w\[]"

_PASSWORD_WORDS = (
    "password|passwd|passphrase|passcode|passwort|kennwort|contraseña|senha|mot de passe|wachtwoord"
    "|hasło|şifre|lösenord|mật khẩu|kata sandi|пароль|密码|密碼|口令|授权码|パスワード"
    "|비밀번호|비번"
)
_TOKEN_WORDS = (
    "token|secret|credential|bearer|webhook|cookie|jeton|токен|секрет|令牌|密钥|秘钥|金鑰|凭证"
    "|トークン|シークレット|토큰|시크릿"
)
_KEY_WORDS = "key|schlüssel|clave|chave|chiave|clé|sleutel|ключ|キー|키"
_SHORT_WORDS = (
    "pass|pwd|pw|psk|pat|login|(?:log|sign)s?[ -]?[io]n|creds|auth|authorization|community|seed"
    "|wi-?fi|dsn|sudo|psw|登录|账号|ログイン"
)
_KEYWORD = (
    rf"(?P<password>{_PASSWORD_WORDS})|(?P<token>{_TOKEN_WORDS})|(?P<key>{_KEY_WORDS})s?(?![a-z])"
    rf"|(?<![a-z])(?P<short>{_SHORT_WORDS})(?![a-z])"
)
_PASSWORD_LIKE = ("pw", "pwd", "psw", "pass", "login", "creds", "sudo", "clave", "wifi", "wi-fi")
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
# What may stand between "password" and its value: whose it is, and that it was set.
_WHOSE = (
    r"(?: (?:for|of|on|für|del?|du|d[ao]|para|pour|от|для) [\w .-]{1,30}?(?=:| (?:is|ist|lautet"
    r"|es|est|é) ))?(?: (?:is |was )?(?:changed|reset|set)(?= to )| is(?= now ))?"
)
_COMMAND_PASSWORD = (
    r"\b(?:sshpass -p ?|mysql\w* [^\n]{0,80}?(?<= )-p|redis-cli [^\n]{0,80}?(?<= )-a "
    r"|curl [^\n]{0,80}?(?<= )(?:-u|--user) ['\"]?[\w.@-]+:)['\"]?([^\s'\"`]{6,64})"
)
_ACCOUNT = r"(?<![\w/.:-])(?:admin|root)(?: / |/|:)([\w!#$%&*@^+-]{8,64})(?![\w/@-]|\.\w)"
_QUOTED_PASSWORD = r"\bpass(?:word|phrase) is ['\"“]([^\W_][\w !#-]{5,63})['\"”]"
_SEED_PHRASE = (
    r"(?:(?i:seed(?: phrase| words)?|recovery (?:phrase|words)|mnemonic(?: phrase)?)|助记词)"
    r"(?: is|是)?[\s:：=`'\"]{1,4}((?:[a-z]{3,8} ){11,23}[a-z]{3,8})\b"
)
_PIN = (
    r"(?:\bPIN|\b[Pp]asscode|\b(?i:(?:door|gate|alarm|safe|lockbox|keypad) (?:code|combination)))"
    rf"{_WHOSE}(?: is |:? |=)"
    r"(\d{4,8})(?![\w-]|[.:]\d)"
)
_APP_PASSWORD = r"pp password(?: is|:) [`\"]?((?!xxxx)[a-z]{4}(?: [a-z]{4}){3})\b"
_PLACEHOLDER = (
    r"(?i)xxxx|example|your|dummy|placeholder|change_?me|redacted|sample|fake|\.\.\.|\*\*\*|•"
    r"|^(?:my|test|some)?[_-]?(?:pass|secret|pwd)[a-z_]*\d{0,3}$|^(?:abc123|0?123456\d*)$|abcdef"
    r"|0000000"
)
_UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_REACH = 70  # how many characters may stand between a keyword and its value


def find_secrets(text: str) -> list[Secret]:
    """Every credential in the text, in order and not overlapping."""
    found: list[Secret] = []
    # The sort is stable, so of two that start together the vendor's, which says more, is kept.
    for secret in sorted((*_by_shape(text), *_by_keyword(text)), key=lambda s: s.start):
        if not found or secret.start >= found[-1].end:
            found.append(secret)
        elif secret.end > (last := found[-1]).end:
            found[-1] = last._replace(end=secret.end, value=text[last.start : secret.end])
    return found


def mask(text: str) -> str:
    """The text with each credential hidden."""
    return replace_secrets(text, find_secrets(text), MASK)


def replace_secrets(text: str, secrets: list[Secret], replacement: str) -> str:
    ends = [0, *(secret.end for secret in secrets)]
    starts = [*(secret.start for secret in secrets), len(text)]
    return replacement.join(text[end:start] for end, start in zip(ends, starts, strict=True))


def _by_shape(text: str) -> Iterator[Secret]:
    if re.search(r"[A-Za-z0-9]{12}", text):
        for what, sign, pattern in _VENDORS:
            if sign in text:
                for match in re.finditer(rf"(?<![\w-]){pattern}", text, re.ASCII):
                    if _is_random(match[match.lastindex or 0], 8):
                        yield _secret(match, what)
    if "PRIVATE KEY" in text:
        for match in re.finditer(_PRIVATE_KEY, text):
            value = match[1].rstrip()
            yield Secret(match.start(1), match.start(1) + len(value), value, "a private key")
    if "://" in text and "@" in text:
        for match in re.finditer(_URL_PASSWORD, text):
            if _is_password(match[1]):
                yield _secret(match, "a password in a URL")
    for match in re.finditer(_SEED_PHRASE, text) if text.count(" ") > 10 else ():
        # A sentence of that length has small words in it, and a wallet's list has few.
        words = match[1].split()
        if sum(word in STOP_WORDS for word in words) <= len(words) / 6 < len(set(words)) / 4:
            yield _secret(match, "a credential")
    if "pp password" in text:
        for match in re.finditer(_APP_PASSWORD, text):
            if not all(map(_is_speakable, match[1].split())):
                yield _secret(match, "a password")
    for match in re.finditer(_COMMAND_PASSWORD, text) if " -" in text else ():
        if _is_password(match[1]):
            yield _secret(match, "a password")
    for match in re.finditer(_ACCOUNT, text) if "admin" in text or "root" in text else ():
        # With no keyword, it takes more to tell a password from a path.
        if _is_password(match[1]) and re.search(r"\d", match[1]) and not match[1].islower():
            yield _secret(match, "a password")
    for match in re.finditer(_QUOTED_PASSWORD, text) if "pass" in text else ():
        if not re.search(_PLACEHOLDER, match[1]) and not match[1].isupper():
            yield _secret(match, "a password")
    if re.search(r"\d{4}", text):
        for match in re.finditer(_PIN, text):
            yield _secret(match, "a PIN")


def _by_keyword(text: str) -> Iterator[Secret]:
    # Lowering these few letters would shift the offsets.
    lowered = text.replace("İ", "i").lower()
    for keyword in re.finditer(_KEYWORD, lowered):
        lead = lowered[max(0, keyword.start() - 14) : keyword.start()]
        if keyword.lastgroup in ("key", "token") and re.search(_OPEN_KEY, lead):
            continue
        what, shortest = "a credential", 12
        if keyword.lastgroup == "password" or keyword[0] in _PASSWORD_LIKE:
            what, shortest = "a password", 8
            yield from _chosen_password(text, keyword.end(), keyword[0])
        elif keyword.lastgroup == "key":
            what, shortest = "a key", 12 if re.search(_SECRET_KEY, lead) else 16
        elif keyword[0] == "token":
            what = "a token"
        for start, value in _values_near(text, keyword.start(), keyword.end(), shortest):
            yield Secret(start, start + len(value), value, what)


def _chosen_password(text: str, at: int, keyword: str) -> Iterator[Secret]:
    """A password that a person made up is not random, so it must follow its keyword directly."""
    lead = _WHOSE
    if keyword in ("login", "creds"):  # "login: name / password"
        lead += rf"{_LINK}[\w.@+-]{{2,60}} /(?= )"
    elif keyword in ("sudo", "wifi", "wi-fi", "clave"):
        return
    match = re.compile(rf"{lead}({_LINK})([!#-&(-+\--_a-~]{{6,64}})").match(text, at)
    if match and match[1] and (match[1].strip() or keyword != "pass"):
        value = match[2].rstrip(".;:)*")
        digits = keyword not in _PASSWORD_LIKE and re.fullmatch(r"\d{6,12}", value)
        if _is_password(value) or (digits and len(set(value)) > 3 and value not in "0123456789"):
            yield Secret(match.start(2), match.start(2) + len(value), value, "a password")


def _values_near(text: str, start: int, end: int, shortest: int) -> Iterator[tuple[int, str]]:
    """Random values that follow the keyword in its sentence, or that it names from behind."""
    run = re.compile(r"[A-Za-z0-9][\w+/.~:-]{7,}={0,2}", re.ASCII)
    for match in run.finditer(text, end, end + 2000):
        gap = text[end : match.start()]
        if len(gap) > _REACH or re.search(r"[.!?]\s|[。；;]|[^:：=]\n|\n\s*\n", gap):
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
            yield at, value
            return
    before = max(0, start - 200)
    behind = (
        r"(?<![\w/.-])([A-Za-z0-9][\w+-]{11,})[`\"']? (?:(?:as|is) (?:the|my|our) |\()[\w ]{0,24}$"
    )
    if (named := re.search(behind, text[before:start], re.ASCII)) and _is_value(named[1], shortest):
        yield before + named.start(1), named[1]


def _is_value(value: str, shortest: int) -> bool:
    if re.fullmatch(_UUID, value) or re.fullmatch(r"(?:[A-Z0-9]{4,6}-){3,}[A-Z0-9]{4,6}", value):
        return _is_random(value.replace("-", ""), shortest)
    # An account's address, a public key, a digest or a file's name.
    if re.fullmatch(r"0x[0-9a-fA-F]{40}|(?:pk_|age1|AAAA|(?i:sha\d+[:-])).*|.*\.[a-z]{2,5}", value):
        return False
    return _is_random(value, shortest)


def _is_password(value: str) -> bool:
    if len(value) < 6 or re.search(_PLACEHOLDER, value):
        return False
    # Code, a path, a variable, or the name of a password manager or of a hash.
    pointer = (
        r"^[$%<{\[(/~.@-]|[(\[{<=]|://|\w\.\w+$|/.*[/.]|^[A-Z\d]+(?:_[A-Z\d]+)+$"
        r"|^[a-z\d]+(?:_[a-z\d]+)+$|(?i:^(?:1password|argon2|pbkdf2|sha-?\d|base\d\d|aes-?\d|oauth"
        r"|utf-?8|wpa\d|fido2|2fa))|^\d+[+-]?[a-z-]*$|^[\d./:-]+$"
    )
    if re.search(pointer, value):
        return False
    if re.fullmatch(r"[a-z]{3,}(?:-[a-z]{3,}){3,}", value):  # a passphrase of several words
        return True
    if re.fullmatch(r"[a-z]{16}", value):  # as mail providers make them for apps
        return len(re.findall("[aeiouy]", value)) < 5 and not _is_speakable(value)
    mixed = re.search(r"[A-Za-z]", value) and re.search(r"\d|[!#$%&*@^].", value)
    return bool(mixed) or _is_random(value, 8)


def _is_random(value: str, shortest: int) -> bool:
    """Whether a long stretch of the value reads as no words, number or identifier would."""
    if re.search(_PLACEHOLDER + "|123456|abc123", value):
        return False
    stretches = re.findall(rf"[A-Za-z0-9]{{{min(shortest, 12)},}}", value)
    return len(value) >= shortest and any(map(_is_jumbled, stretches))


def _is_jumbled(stretch: str) -> bool:
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", stretch)
    speakable = sum(len(piece) for piece in pieces if _is_speakable(piece))
    # A short name such as "r720xd01" is jumbled too, but is written in one case.
    cased = len(stretch) >= 12 or not (stretch.islower() or stretch.isupper())
    return cased and len(pieces) > 3 and len(set(stretch)) > 5 and speakable < 0.66 * len(stretch)


def _is_speakable(piece: str) -> bool:
    awkward = r"(?i)[^aeiouy]{5}|q[^ul]|[jvxz][^aeiouyptc]|[^aeiounrdb][jxz]|^[^aeiouy]+$"
    return len(piece) > 2 and not re.search(awkward, piece)


def _secret(match: re.Match[str], what: str) -> Secret:
    group = match.lastindex or 0
    return Secret(match.start(group), match.end(group), match[group], what)
