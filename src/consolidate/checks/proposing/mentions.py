"""Finds the commands, options, files, branches and code that a lesson names, and puts a mark in the place of each.

"Never run `npm i` on main" becomes "never run C0 on B1", so that shapes can be read without regard to the names.
"""

import re
from collections.abc import Callable, Mapping
from functools import partial
from itertools import islice, takewhile

from consolidate.checks import paths
from consolidate.checks.commands import split_assignments
from consolidate.checks.proposing import known
from consolidate.checks.proposing.habits import Habits
from consolidate.text import programs
from consolidate.text.patterns import lazy
from consolidate.text.vocabulary import STOP_WORDS, word_set

COMMAND, DEED, TASK, OPTION, PATH, BRANCH, CODE = "CDTOPBS"
"""A mark's letter. A deed is a command in everyday words ("open a PR"), and a task is such as "the tests"."""
MAX_COMMANDS = 10

_TOKEN = lazy(
    r"""`+([^`]+)`+|["“]([^"”]+)["”]|(?<!\w)'([^']+)'(?!\w)|((?:\#|//)\ ?\w+: ?[\w-]+|[^\s,;—`]+|[,;—])"""
)
_MENTIONED_PATH = lazy(
    rf"(?<!\S)@(?=\.|[\w./-]+(?:/|\.(?:{'|'.join(sorted(known.EXTENSIONS))}))[.,;:)]?(?!\S))"
)
"""The sign with which coding tools attach a file. A package's scope and a decorator keep theirs."""
_OPTION = lazy(r"--?[A-Za-z0-9][\w-]*(?:=\S+)?")
_LOOKS_LIKE_CODE = lazy(
    r"[@#!.]\w.*|#.+|[\w.:]+!?\(.*|\w+(?:\.|::)\w[\w.:]*|\w+!|[a-z]+_\w+|[a-z]{3,}[A-Z]\w+"
)
_NOT_CODE = lazy(
    r"(?i)e\.g|i\.e|\w+\.js|[\d.v]+|\w+\(s\)|\w+\.(?:com|org|io|dev|net)|[a-z]+!|node_modules|third_party|macOS|\w+case"
)
_RUN_VERBS = ("run", "running", "execute", "invoke", "call", "rerun", "re-run", "bare", "plain", "raw")
_TAKES_A_DOT = ("add", "checkout", "restore", "--")
_MACROS = ("println", "dbg", "panic", "todo", "unimplemented", "eprintln")
_TOOL_WORDS = ("cat", "find", "sleep", "kill", "black", "git", "make")
_USE_VERBS = ("use", "using", "not", "of", "than", "never", "no", "or", "over")
_AFTER_A_LIST = (
    "",
    ",",
    ".",
    ";",
    "or",
    "and",
    "before",
    "after",
    "without",
    "unless",
    "yourself",
    "by",
    "on",
)
_SCRIPT_NAME = lazy(r"[a-z][\w-]*(?::[\w:-]+|\.[a-z_.]+)|[a-z]+[A-Z]\w+")
_NOUN = lazy(r".*(?:s|ly|ing|ion|ment|ance|age)|code|them|sql|wild|prod|dev|ahead|live|away|amok|blind")
_ALSO_NOUNS = word_set(
    "test tests check build lint release preview coverage docs all ci e2e fix set get up down run dev"
)
_STARTS_CODE = word_set(
    """import export new return throw raise except catch const var def fn func class type enum async await pub static
    public unsafe extern require include select drop delete extends implements goto assert pragma global"""
)
_NOT_A_BRANCH = word_set(
    """feature new current same shared remote base wrong right correct parent target source upstream local working old
    existing topic else pr default protected"""
)


class Mentions:
    def __init__(self, lesson: str, habits: Habits) -> None:
        self.habits, self.lesson = habits, lesson
        self.values: dict[str, list[str]] = {}
        self.words: dict[str, str] = {}
        """What stood in the place of each mark."""
        text = " ".join(self._mark_names(_tokens(lesson)))
        text = re.sub(r"\b(?:the )?([\w.-]+) (?:folder|directory|dir)\b", self._folder, text)
        text = re.sub(rf"\b(?:origin/)?({known.BRANCHES})\b(?![\w/-])(?: branch(?:es)?)?", self._branch, text)
        text = re.sub(
            r"\bthe (?:default|protected) branch", lambda _: self._mark(BRANCH, habits.main_branches), text
        )
        text = re.sub(
            r"(?<=push|mmit)( (?:\w+ly |straight )?to )(dev|staging|production|prod)\b",
            self._environment,
            text,
        )
        # These migrations are a task, and not files.
        text = re.sub(
            r"\b(?:run|running|apply) (?:the |any )?(?:database |db )?migrations?\b", "run migrating", text
        )
        for kind, table in ((CODE, known.CODE), (PATH, known.FILES), (DEED, known.DEEDS)):
            text = self._mark_expressions(text, kind, table)
        self.text = self._mark_expressions(text, TASK, dict.fromkeys(known.TASKS, ()), self._task)
        """In lower case, with a space around each mark and each pause."""

    def marks(self, text: str, kinds: str) -> list[str]:
        return re.findall(rf"\b[{kinds}]\d+\b", text)

    def named(self, text: str, kinds: str) -> list[str]:
        return list(dict.fromkeys(value for mark in self.marks(text, kinds) for value in self.values[mark]))

    def _mark(self, kind: str, values: list[str], words: str = "") -> str:
        mark = f"{kind}{len(self.values)}"
        self.values[mark], self.words[mark] = values, words
        return mark

    def _mark_expressions(
        self,
        text: str,
        kind: str,
        table: Mapping[str, list[str] | tuple[()]],
        values: Callable[[str], list[str]] | None = None,
    ) -> str:
        def mark(pattern: str, match: re.Match[str]) -> str:
            found = values(pattern) if values else list(table[pattern]) or [match[0]]
            return self._mark(kind, self._globs(found[0]) if found == [".env"] else found, match[0])

        for pattern in table:
            text = re.sub(rf"(?<![\w-])(?:{pattern})(?![\w-])", partial(mark, pattern), text)
        return text

    def _task(self, expression: str) -> list[str]:
        pattern, usual = known.TASKS[expression]
        own = [each for each in self.habits.matching(pattern) if each.split()[0] not in ("test", "git", "gh")]
        if own and re.search("test|lint|check", expression):
            own += self.habits.matching(known.ALL_CHECKS)
        return list(dict.fromkeys(own))[:MAX_COMMANDS] or usual.split(", ")

    def _folder(self, match: re.Match[str]) -> str:
        if match[1] in self.values:
            return match[1]
        is_vague = match[1] in STOP_WORDS or match[1] in (
            "root",
            "home",
            "project",
            "current",
            "working",
            "new",
        )
        return match[0] if is_vague else self._mark(PATH, [match[1] + "/"])

    def _branch(self, match: re.Match[str]) -> str:
        following = match.string[match.end() :].split()[:1]
        is_adjective = following in (
            ["thread"],
            ["function"],
            ["loop"],
            ["file"],
            ["repo"],
            ["repository"],
            ["agent"],
        )
        return match[0] if is_adjective else self._mark(BRANCH, [match[1]])

    def _environment(self, match: re.Match[str]) -> str:
        """After "push to", an environment's name is a branch's."""
        return match[1] + self._mark(BRANCH, [match[2]])

    def _mark_names(self, tokens: list[tuple[str, bool]]) -> list[str]:
        found: list[str] = []
        at = 0
        while at < len(tokens):
            (text, quoted), before = tokens[at], found[-1] if found else ""
            rest = [word if not is_quoted else "`" for word, is_quoted in tokens[at + 1 : at + 9]]
            taken = 1
            if _is_library(text, found, rest[0] if rest else ""):
                found.append(self._mark(CODE, _imports(text.lower().removesuffix(".js"))))
            elif lead := self._shared_lead(found, text, rest[0] if rest else ""):
                found.append(self._mark(COMMAND, [f"{lead} {text}"]))
            elif quoted and rest[:1] == ["script"] and re.fullmatch(r"[\w:-]+", text):
                found.append(self._mark(COMMAND, [f"{each} run {text}" for each in known.MANAGERS[0]]))
            elif quoted and (chain := self._quoted_commands(text, before)):
                found.append(" and ".join(self._mark(COMMAND, [each]) for each in chain))
            elif not quoted and (words := self._bare_command([text, *rest], found)):
                found.append(self._mark(COMMAND, [" ".join(words)]))
                taken = len(words)
            elif _OPTION.fullmatch(text) and rest and _is_value(rest[0]):
                found.append(self._mark(OPTION, [f"{text} {rest[0]}"]))
                taken = 2
            else:
                found.append(self._mark_name(text, quoted, before, rest[0] if rest else ""))
            at += taken
        return found

    def _shared_lead(self, found: list[str], word: str, after: str) -> str:
        """Return the words that a list leaves out, as in "terraform apply or destroy"."""
        earlier = [each for each in found[-3:] if each not in (",", "or", "and")][-1:]
        is_listed = found[-1:] in (["or"], ["and"]) or (found[-1:] == [","] and after in (",", "or", "and"))
        if not (is_listed and after in _AFTER_A_LIST and earlier and self.marks(earlier[0], COMMAND)):
            return ""
        lead = self.named(earlier[0], COMMAND)[-1].partition(" -")[0].split()[:-1]
        is_own = word in known.PROGRAMS or (lead == ["git"] and word in ("commit", "push"))
        return " ".join(lead) if lead and not is_own and self._continues(lead, [word], "run") else ""

    def _mark_name(self, text: str, quoted: bool, before: str, after: str) -> str:
        if _OPTION.fullmatch(text.split()[0]) or re.fullmatch(r"[A-Z_]+=\S+", text):
            return self._mark(OPTION, [text])
        is_branch = after.startswith("branch") or text.startswith(("release/", "hotfix/"))
        is_named = before == "the" and after == "branch" and text.lower() not in _NOT_A_BRANCH | STOP_WORDS
        is_named = is_named and not re.match(known.BRANCHES, f"{text.lower()} branch")
        if (is_branch and (quoted or is_named or "/" in text)) or (
            text in self.habits.branches and before in ("to", "on")
        ):
            return self._mark(BRANCH, [text + "*" * text.endswith("/")])
        if quoted and re.fullmatch(known.BRANCHES + "|dev|staging|production", text):
            return self._mark(BRANCH, [text])
        if self._is_path(text, quoted, after):
            return self._mark(PATH, self._globs(text))
        if text == "any" and quoted:
            return "any type"
        if quoted or (_LOOKS_LIKE_CODE.fullmatch(text) and not _NOT_CODE.fullmatch(text)):
            # `unwrap()` and `sleep(...)` stand for any call.
            code = re.sub(r"\((?:\.{3}|…)?\)\]?$", "(", text).removesuffix("*" * (" " not in text))
            return self._mark(CODE, ["print(" if code == "print" else code], text if quoted else "")
        return "golang" if text == "Go" and before not in ("", ".", ";") else text.lower()

    def _quoted_commands(self, text: str, before: str) -> list[str]:
        chain = [
            re.sub(r" (?:[<\[{(|>]|\.\.\.|…|\./\.\.\.|[\"']).*", "", each.strip())
            for each in text.split("&&")
        ]
        words = split_assignments(chain[0].split())[1]
        if not words or not re.fullmatch(r"[\w./-]+", words[0]) or words[0][0] == "-" or words[0].isupper():
            return []
        name = programs.usual_name(words[0]).partition(" ")[0]
        is_script = words[0].endswith(".sh") or words[0].startswith(("./", "bin/"))
        is_command = (
            name in known.PROGRAMS
            or (len(words) > 1 and (self.habits.runs(words[:1]) or is_script or _OPTION.fullmatch(words[-1])))
            or before in _RUN_VERBS[:7]
            or (before in ("of", "than", "not") and name.partition("-")[0] in known.PROGRAMS)
            or (
                len(words) > 1
                and _is_subcommand(words[1])
                and name.islower()
                and name not in _STARTS_CODE | STOP_WORDS
            )
        )
        return [each for each in chain if each] if is_command and not text.endswith("/") else []

    def _bare_command(self, words: list[str], found: list[str]) -> list[str]:
        before = found[-1] if found else ""
        first = words[0] if "/" in words[0] else words[0].lower()
        first = known.PRODUCTS.get(first, first)
        name = _program(first)
        if name not in known.PROGRAMS:
            if before not in _RUN_VERBS:
                return []
            if not self._is_own_program(first, words[1:2]):
                return _unknown_command(words, is_denied=not {"never", "dont", "not"}.isdisjoint(found[-3:]))
        taken = [first]
        while words[len(taken) :] and self._continues(taken, words[len(taken) :], before):
            taken.append(words[len(taken)])
        is_called_so = words[1:2] in (["command"], ["commands"], ["CLI"]) and name != "git"
        if len(taken) > 1 or name not in known.ALSO_WORDS or before in _RUN_VERBS or is_called_so:
            return taken
        # "Use fd instead of find" and "python3, not python" compare programs.
        is_compared = before in _USE_VERBS and any(mark[0] == COMMAND for mark in self.values)
        is_object = (before in ("use", "using") and name in _TOOL_WORDS) or (before, name) == (
            "with",
            "black",
        )
        return taken if (is_compared and words[1:2] in ([], [","], ["."], ["or"])) or is_object else []

    def _is_own_program(self, word: str, after: list[str]) -> bool:
        if word in STOP_WORDS or word in known.SCRIPTS or word in ("tests", "commands", "scripts"):
            return False
        is_script = re.fullmatch(r"[\w./-]+\.(?:sh|py)|\./[\w./-]+|(?:bin|scripts?)/[\w-]+", word)
        has_arguments = any(_OPTION.fullmatch(each) or re.fullmatch(r"\w+:\w+", each) for each in after)
        return bool(is_script or (has_arguments and word[0].isalpha()) or self.habits.runs([word]))

    def _continues(self, taken: list[str], rest: list[str], before: str) -> bool:
        """Tell whether the next word is still part of a command that stands in prose."""
        word, lead = rest[0], " ".join([_program(taken[0]), *taken[1:]])
        if _OPTION.fullmatch(word) or (word in ("./", "--") and taken[0] == "git"):
            return True
        if _is_value(word) and (taken[-1][0] == "-" or lead == "chmod"):
            return True
        if re.fullmatch(r"\w+:[\w:-]+", word) or (lead, word) == ("php", "artisan"):
            return True
        if taken[-1] == "-m" and taken[0].startswith("python"):
            return True
        inner = next(
            (" ".join(taken[at:]) for at in (2, 1) if " ".join(taken[:at]) in programs.LAUNCHERS), None
        )
        if inner == "" and (
            word in known.PROGRAMS - known.ALSO_WORDS or word in ("python", "prisma", "rails")
        ):
            return True
        if lead.startswith("python") and word == "manage.py":
            return True
        if any(word in known.SUBCOMMANDS.get(each or "", "").split() for each in (lead, inner)):
            return taken[0] != "go" or word not in ("get", "run") or before in _RUN_VERBS + _USE_VERBS
        if _program(taken[0]) in known.WITH_GROUPS and not any(map(_is_subcommand, taken[1:])):
            plain = takewhile(
                lambda each: re.fullmatch(r"[a-z][\w-]*", each) and each not in STOP_WORDS, rest
            )
            return any(map(_is_subcommand, islice(plain, 4 - len(taken))))
        if (inner or lead.removeprefix("php ")) in known.WITH_VERBS - known.RUN_SCRIPTS - {"git", "go"}:
            return _is_subcommand(word)
        if not (lead in known.RUN_SCRIPTS or (taken[-1] == "run" and taken[0] in known.RUN_SCRIPTS)):
            return False
        if word in STOP_WORDS or not re.fullmatch(r"[a-z][\w:-]*", word):
            return False
        if lead in ("just", "task") and before not in (*_RUN_VERBS, "use", "using"):
            return False
        is_name = (
            word in known.SCRIPTS or _SCRIPT_NAME.fullmatch(word) or (lead != "make" and word in known.VERBS)
        )
        return bool(is_name or "-" in word) or taken[-1] == "run" or self.habits.runs([*taken, word])

    def _is_path(self, text: str, quoted: bool, after: str) -> bool:
        if not re.fullmatch(r"[\w.*/~@\[\]-]+", text) or re.fullmatch(
            r"(?i)(?:node|next|vue|nuxt|three)\.js", text
        ):
            return False
        first, name = text.partition("/")[0], text.rpartition("/")[2]
        if name[:2] == "*." or ("." in name and name.rpartition(".")[2].lower() in known.EXTENSIONS):
            return text not in ("process.env", "import.meta.env", "os.env")
        if re.fullmatch(
            r"\.(?:env.*|git.*|\w+rc|\w+ignore|vscode|idea|venv)|[A-Z][a-z]+(?<!Lock)(?<!Pro)file|Procfile|LICENSE|CODEOWNERS|id_(?:rsa|ed25519)",
            name,
        ):
            return True
        if "/" not in text:
            return quoted and after in ("folder", "directory", "dir", "file")
        is_own = any(f"/{text}" in f"/{each}" for each in self.habits.files)
        is_marked = text[-1] in "/*" or text[0] in "./~" or first in known.FOLDERS
        return text[0] != "@" and len(text) > 2 and (quoted or is_own or is_marked)

    def _globs(self, path: str) -> list[str]:
        if path in (".env", ".env*", ".env.*"):
            return [".env", ".env.*", "!.env.example", "!.env.sample", "!.env.template"]
        if path[0] == "." and path[1:] in known.EXTENSIONS:
            return ["*" + path]
        glob, files = path.removeprefix("./"), self.habits.files
        # People often leave out the folders above.
        is_nested = any(paths.matches([f"**/{glob}"], each) for each in files)
        return [
            f"**/{glob}" if is_nested and not any(paths.matches([glob], each) for each in files) else glob
        ]


def _unknown_command(words: list[str], *, is_denied: bool) -> list[str]:
    """Read what follows "run" as a command if no English phrase would look so. A ban on a wrong guess stops nothing."""
    name, after = words[0], words[1] if words[1:] else ""
    if not re.fullmatch(r"[a-z][a-z\d-]+", name) or name in STOP_WORDS | known.VERBS or _NOUN.fullmatch(name):
        return []
    if after in known.VERBS - _ALSO_NOUNS:
        return [name, after]
    return [name] if is_denied and after in (*_AFTER_A_LIST, "locally", "directly", "here") else []


def _program(word: str) -> str:
    return word.removeprefix("./").removeprefix("bin/").removeprefix("vendor/bin/")


def _is_subcommand(word: str) -> bool:
    return word.partition("-")[0] in known.VERBS or _SCRIPT_NAME.fullmatch(word) is not None


def _is_value(word: str) -> bool:
    return word.isdigit() or word in ("auto", "warnings", "public") or word.startswith("no:")


def _is_library(word: str, found: list[str], after: str) -> bool:
    if after not in (*_AFTER_A_LIST, "in", "anywhere", "library", "here", "directly"):
        return False
    if found[-1:] == ["import"] or found[-2:] == ["import", "from"]:
        return (
            re.fullmatch(r"(?!\w+ly$|inline$|everything$)[@a-z][\w./-]+", word) is not None
            and word not in STOP_WORDS
        )
    return word.lower() in known.LIBRARIES and found[-1:] != [] and found[-1] in (*_USE_VERBS, "the", "avoid")


def _imports(name: str) -> list[str]:
    python = [f"import {name}", f"from {name} import"] if name.replace(".", "_").isidentifier() else []
    return [*python, *(f"{word}{quote}{name}{quote}" for word in ("from ", "require(") for quote in "'\"")]


def _tokens(lesson: str) -> list[tuple[str, bool]]:
    """Split a lesson into words, pauses and quoted spans, each with whether it was quoted."""
    found: list[tuple[str, bool]] = []
    text = re.sub(r"\*\*(?![/*])(.+?)(?<!/)\*\*", r"\1", lesson).translate(
        str.maketrans("’，、。；", "',,;;")
    )
    text = _MENTIONED_PATH.sub("", text)
    # Chinese has no spaces, so its bans are set apart as words.
    text = re.sub(r"(?:不要|不用|不能|禁止|别|請勿|请勿|而不是)(?!忘)", " 不要 ", text)
    for match in _TOKEN.finditer(re.sub(r"(?<=[!-~])(?=[一-鿿])|(?<=[一-鿿])(?=[!-~])", " ", text)):
        if quoted := (match[1] or match[2] or match[3] or "").strip():
            found.append((quoted, True))
        elif not (word := match[4]):
            continue
        elif word.startswith(".") and not word.strip(".)") and found[-1:] and found[-1][0] in _TAKES_A_DOT:
            found.append(("./", False))
        elif word[0] == "-" and match.string[: match.start()].endswith("`"):
            found.append((word.strip("-.:)") or ";", False))
        elif word == "--" and found[-1:] == [("checkout", False)]:
            found.append((word, False))
        else:
            found += [(each, False) for each in _without_punctuation(word)]
    return found


def _without_punctuation(word: str) -> list[str]:
    if word in ("-", "–", "—", "--"):
        return [";"]
    opening = ["("] if word[0] == "(" else []
    word, closing = word[len(opening) :], list[str]()
    while word and (
        word[-1] in ".:?"
        or (word[-1] == "!" and word[:-1] not in _MACROS)
        or word.count(")") > word.count("(")
    ):
        closing.insert(0, {")": ")", ":": ":"}.get(word[-1], "."))
        word = word[:-1]
    return [*opening, *filter(None, [word.replace("'", "")]), *closing]
