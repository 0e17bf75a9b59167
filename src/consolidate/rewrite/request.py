"""What a prompt asks for: the assertions that rules are evaluated against."""

import re
from collections.abc import Iterable

from consolidate.text.patterns import lazy
from consolidate.text.vocabulary import STOP_WORDS, word_set
from consolidate.text.words import stem, stems, words

OPENING_WORDS = 60
"""A request comes first and its logs after, so only the opening decides the kind."""

_NOT_THE_REQUEST = lazy(r"(?ms)^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|^ {0,3}>[^\n]*")
"""Code blocks and quoted lines. They are blanked out, so that positions stay as they were."""
_KIND_WORDS = {
    "implement": """implement implementation add build create write change update feature support introduce
        code coding develop extend modify wire integrate address apply rewrite replace
        implementa implementar añade agrega adiciona ajoute implémente implementiere добавь реализуй сделай
        напиши 实现 添加 新增 修改 実装 追加 구현 추가""",
    "fix": """fix bug error fail failure broken break crash debug wrong regression exception traceback flaky
        problem issue diagnose arregla corrige corrija behebe fehler erreur исправь почини ошибка баг
        修复 报错 错误 修正 수정 오류""",
    "refactor": """refactor rename simplify cleanup clean extract deduplicate duplicate duplication dry reuse
        move remove delete consolidate helper deprecate restructure refactoriza рефакторинг 重构 リフ""",
    "test": "test tdd coverage pytest jest vitest e2e mock verify validate prueba teste тест тесты 测试 テス",
    "review": "review feedback comment audit critique reviewer revisa revisão ревью 审查 评审 レビ 리뷰",
    "plan": """plan design propose proposal approach option brainstorm discuss spec architecture architect
        research idea roadmap strategy prd planifica plano план 计划 方案 設計 계획""",
    "docs": """doc document readme changelog guide md markdown post blog documenta документация 文档 ドキ 문서""",
    "commit": "commit push branch merge rebase stash checkout git conflict коммит 提交 分支 コミ 커밋",
    "pull_request": "pr mr",
    "release": """release deploy deployment publish version bump production ship despliega
        релиз 发布 部署 배포""",
    "ci": "ci workflow pipeline lint typecheck",
    "dependencies": """install dependency package library upgrade pip uv poetry npm pnpm yarn bun cargo
        venv virtualenv instala installiere установи 安装 依赖 설치""",
    "database": """database db sql query migration schema table column orm postgres postgresql mysql sqlite
        prisma alembic sqlalchemy datenbank миграция 数据库""",
    "ui": """ui ux frontend css scss html tailwind stylesheet button layout component react vue svelte jsx tsx
        modal navbar sidebar font colour color responsive""",
    "api": "api endpoint route graphql openapi webhook",
    "containers": "docker dockerfile container podman kubernetes k8s helm",
    "secrets": """secret password credential dotenv env contraseña senha passwort passwörter
        пароль 密码 密钥""",
}
KIND_OF = {stem(word): kind for kind, listed in _KIND_WORDS.items() for word in listed.split()}
ANY_WORK = frozenset(stems("add build create write change update fix"))
_NOT_CODE = frozenset(
    stems("""readme changelog doc guide blog dependency package commit branch pr pull
    poem haiku story essay letter joke song recipe summary""")
)
_OBJECT_ENDS = frozenset(stems("and then that which so to for from function class script bug error"))
_OBJECT_WORDS = 5
_QUESTION_OPENERS = word_set("what whats why how where which who is are does did explain")
_POLITE_OPENERS = word_set("can could would will")

_CHATTER = word_set(
    """ok okay k kk yes yeah yep yup y n no nope sure thanks thank thx ty cheers great good nice cool awesome
    perfect fine right correct lgtm looks sounds continue proceed resume go going keep ahead next done try
    retry stop wait hi hello hey approved agreed agree carry work works worked job well lot
    amazing excellent brilliant appreciate appreciated understood sense morning bye alright
    gracias vale sí si sigue continúa continua obrigado obrigada sim merci oui danke ja weiter спасибо да нет
    продолжай продолжи дальше 谢谢 继续 好的 好 はい 続け けて あり りが がと とう 감사 계속"""
)

_PROPOSAL = r"(?:(?:the|this|that|your) )?(?:\w+ )?(?:plan|approach|proposal|design|idea|spec|suggestions?|option \w+)"
# Compiled on first use: few prompts speak of a proposal.
_APPROVAL = r"""(?ix)(?:^|(?<=[,.!;:\n]))\s*(?:(?:yes|yeah|yep|ok|okay|great|please|and|so)\s+)*(?:
    (?:(?:i|we)\ (?:really\ )?)?(?:like|love|approve(?:\ of)?|accept|agree\ with|am\ happy\ with)\ {0}
  | (?:let'?s\ )?(?:go\ ahead|proceed|continue|carry\ on|go)\ with\ {0}
  | {0}\ (?:(?:looks?|sounds?|is|are|seems?)\ )?(?:very\ )?(?:good|great|fine|right|ok|okay|solid|perfect|approved|lgtm)
  | (?:good|great|nice|solid)\ {0}
)(?:\ to\ me)?(?=\s*(?:[,.!;\n]|$|[-–—]\s|and\b|go\b|so\b))""".format(_PROPOSAL.replace(" ", r"\ "))


def without_approvals(prompt: str) -> str:
    """Blank out each clause such as "I like the plan". It answers the agent, and asks for no plan."""
    lowered = prompt.lower()
    if not any(
        word in lowered for word in ("plan", "approach", "propos", "design", "idea", "spec", "sugg", "option")
    ):
        return prompt
    return re.sub(_APPROVAL, lambda match: " " * len(match[0]), prompt)


def is_only_pasted(prompt: str) -> bool:
    """Tell whether a prompt is a log or other output, with no request of the person's beside it."""
    from consolidate.text.pasted import typed_lines

    typed = list(typed_lines(prompt))
    # People type above or below what they paste. A plain line in the middle is part of it.
    is_framed = typed and not (prompt[: typed[0][0]].strip() and prompt[typed[-1][1] :].strip())
    is_mostly_typed = 4 * sum(end - start for start, end in typed) > len(prompt)
    return not (is_framed or is_mostly_typed) or Request(" ".join(prompt[a:b] for a, b in typed)).is_chatter


class Request:
    """A prompt as rules see it: `says/1`, `request/1`, `model/1` and `project/1`."""

    def __init__(self, prompt: str, *, kinds: Iterable[str] = (), model: str = "", project: str = "") -> None:
        self.text = _NOT_THE_REQUEST.sub(lambda match: " " * len(match[0]), prompt)
        self.words = words(self.text)
        cut = {word: stem(word) for word in {word for word, _ in self.words}}
        self.stems = [cut[word] for word, _ in self.words]
        self._joined = f" {' '.join(self.stems)} "
        self.is_chatter = not kinds and all(
            word in _CHATTER or word in STOP_WORDS or word.isdigit() or len(word) == 1 for word in cut
        )
        self.kinds = [] if self.is_chatter else sorted({*kinds, *self._classify()})
        self.project = project
        # Both the full name and its parts hold, so `model(claude)` covers every Claude model.
        self.models = list(dict.fromkeys([model, *(word for word, _ in words(model))])) if model else []

    def find(self, phrase: str) -> int | None:
        """Return where the prompt's first use of a phrase ends, in any form of its words."""
        wanted = stems(phrase)
        at = self._joined.find(f" {' '.join(wanted)} ") if wanted else -1
        return None if at < 0 else self.words[self._joined.count(" ", 0, at) + len(wanted) - 1][1]

    def _classify(self) -> set[str]:
        opening = enumerate(self.stems[:OPENING_WORDS])
        kinds = {KIND_OF[word] for n, word in opening if word in KIND_OF and not self._is_other_work(n)}
        if self.find("pull request") or self.find("merge request"):
            kinds.add("pull_request")
        first = self.words[0][0] if self.words else ""
        if first in _QUESTION_OPENERS or (
            self.text.rstrip().endswith(("?", "？")) and first not in _POLITE_OPENERS
        ):
            kinds.add("question")
        if len(self.words) > OPENING_WORDS:
            kinds.add("long")
        return kinds

    def _is_other_work(self, verb: int) -> bool:
        """In "update the README" and "write a poem", the verb does not ask for code."""
        if self.stems[verb] in ANY_WORK:
            for word in self.stems[verb + 1 : verb + 1 + _OBJECT_WORDS]:
                if word in _NOT_CODE or word in _OBJECT_ENDS:
                    return word in _NOT_CODE
        return False
