"""The words that announce a secret, in many languages, and finding them in a text."""

import re
from collections import defaultdict
from enum import Enum
from functools import cache
from typing import NamedTuple

from consolidate.text.patterns import lazy


class Kind(Enum):
    PASSWORD = "password"
    """A person chose the value, so it can look like anything."""
    LOGIN = "login"
    """A user's name comes first, and perhaps a password after it."""
    TOKEN = "token"
    """A machine made the value."""
    KEY = "key"
    """As often the key of a table, a cache or a keyboard."""


class Label(NamedTuple):
    start: int
    end: int
    kind: Kind


# A * stands for the rest of an inflected or compound word. Without one, the word must end there, or go on
# as a name does: DB_PASS, dbPass.
_VOCABULARY = {
    Kind.PASSWORD: """
        *password*, *passwd*, passphrase*, pass phrase, passcode*, pass, *pwd, pw, psw, pswd, psk, pin, pincode
        requirepass, storepass, keypass, sshpass, dbpass, securestring, identified by, mnemonic, seed phrase
        recovery phrase, *passwort*, *passwört*, *kennwort*, wachtwoord*, lösenord*, passord*, adgangskode*
        kodeord*, salasan*, contraseñ*, contrasen*, clave, senha*, palavra-passe, mot de passe, mots de passe, mdp
        parola, parolă, parool*, hasło*, hasła, haslo, heslo*, jelsz*, lozink*, geslo, slaptažod*, şifre*, sifre*
        kata sandi, kata laluan, mật khẩu, mat khau, nenosiri, парол*, лозинк*, κωδικ*, סיסמ*, كلمة المرور, كلمة السر
        كلمة مرور, رمز عبور, گذرواژه, पासवर्ड, পাসওয়ার্ড, รหัสผ่าน, 密码, 密碼, 口令, パスワード, パスフレーズ, 暗証番号
        비밀번호, 비번, 암호, 패스워드""",
    Kind.LOGIN: """login, log in, logon, sign in, creds, credential*, credencia*, auth, basicauth, zugangsdaten
        identifiants, логин*, доступ*, 账号, 账户, 帳號, ログイン, 계정""",
    Kind.TOKEN: """
        *secret, *secrets, secreto, secreta, secrète, segredo, segreto, sekret*, geheim*, *token, *tokens, tokenu
        jeton*, apikey*, accesskey*, secretkey*, authkey*, privkey*, authorization, bearer, pat
        sig, hmac, salt, pepper, dsn, токен*, секрет*, 令牌, 密钥, 密鑰, 秘钥, 金鑰, 私钥, 凭证, トークン
        シークレット, 秘密鍵, 토큰, 시크릿, 비밀키, טוקן, टोकन, โทเค็น, توكن, توکن""",
    Kind.KEY: """key, keys, cookie*, webhook*
        chave*, llave*, chiave, clé, clés, clef, *schlüssel*, *schluessel*, sleutel*, nyckel*
        nøkkel*, nøgle*, avain, klucz*, klíč*, kulcs*, cheie, cheia, anahtar*, kunci, khóa, khoá, ключ*, κλειδί, מפתח
        مفتاح, کلید, कुंजी, คีย์, キー, 鍵, 키""",
}
_FIRST_UNSPACED = "\u0590"
"""From Hebrew on, scripts join particles to a word or have no spaces, so a label needs no edge."""


class _Word(NamedTuple):
    kind: Kind
    open_start: bool
    open_end: bool


def _read_vocabulary() -> dict[str, _Word]:
    words = {}
    for kind, listed in _VOCABULARY.items():
        for entry in map(str.strip, listed.replace("\n", ",").split(",")):
            if word := entry.strip("*"):
                unspaced = word[0] >= _FIRST_UNSPACED
                words[word] = _Word(kind, unspaced or entry[0] == "*", entry[-1] == "*")
    return words


def _any_of(words: list[str]) -> str:
    """Return a pattern that is factored by first letters, which `re` does not do by itself. The longest wins."""
    rests = defaultdict(list)
    for word in filter(None, words):
        rests[word[0]].append(word[1:])
    if not rests:
        return ""
    choices = "|".join(re.escape(first) + _any_of(rest) for first, rest in rests.items())
    return choices if len(rests) == 1 and "" not in words else f"(?:{choices}){'?' * ('' in words)}"


_WORDS = _read_vocabulary()
_INSIDE_NAMES = ("pass", "pwd", "secret", "token", "key", "kennw", "schl")
"""How the labels begin that are also looked for in the middle of a word."""
_LETTER_BYTES = bytes(byte if byte < 128 and chr(byte).isalpha() else 32 for byte in range(256))
_OTHER_OPENING = lazy(f"[{''.join({word[0] for word in _WORDS if not word[0].isascii()})}]")
_ENDING = lazy(r"[^\W\d_A-Z]{0,6}")


@cache
def _label() -> re.Pattern[str]:
    return re.compile(_any_of(list(_WORDS)))


@cache
def _latin_opening() -> re.Pattern[bytes]:
    words = [re.sub("[^a-z]", " ", word) for word in _WORDS if word[0].isascii()]
    return re.compile(b" (?=%s)" % _any_of(words).encode())


def find_labels(text: str) -> list[Label]:
    labels: list[Label] = []
    # The dotted capital is the one letter whose lower case is longer, which would shift every position.
    lower = text.replace("İ", "i").lower()
    for at in _openings(lower):
        if (labels and at < labels[-1].end) or not (match := _label().match(lower, at)):
            continue
        start, end = match.span()
        kind, open_start, open_end = _WORDS[match[0]]
        if not (open_start or _is_edge(text, start)):
            continue
        if open_end and (ending := _ENDING.match(text, end)):
            end = ending.end()
        if open_end or _is_edge(text, end):
            labels.append(Label(start, end, kind))
    return labels


def _openings(lower: str) -> list[int]:
    """List where a label may start. Trying every position takes three times as long."""
    letters = b" " + lower.encode("ascii", "replace").translate(_LETTER_BYTES)
    found = {match.start() for match in _latin_opening().finditer(letters)}
    for opening in _INSIDE_NAMES:
        at = -1
        while (at := lower.find(opening, at + 1)) >= 0:
            found.add(at)
    if not lower.isascii():
        found.update(match.start() for match in _OTHER_OPENING.finditer(lower))
    return sorted(found)


def _is_edge(text: str, at: int) -> bool:
    if at in (0, len(text)):
        return True
    before, after = text[at - 1], text[at]
    if not (before.isalpha() and after.isalpha()) or max(before, after) >= _FIRST_UNSPACED:
        return True
    return after.isupper() and (before.islower() or text[at + 1 : at + 2].islower())
