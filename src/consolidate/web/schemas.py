"""The shapes of requests and replies, for validation and for the OpenAPI document."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from consolidate.memory.search.queries import DEFAULT_LIMIT, MAX_LIMIT
from consolidate.records.checks import CheckMode
from consolidate.records.effect import Effect
from consolidate.records.issues import Issue
from consolidate.records.rewrites import Mode

# JSON can hold half of a character, which SQLite cannot store.
Text = Annotated[str, AfterValidator(lambda text: text.encode("utf-8", "replace").decode())]


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Yes(_Request):
    text: Text | None = Field(default=None, description="Your own wording of the rule.")
    personal: bool = False


class Preview(Yes):
    user: bool = Field(default=False, description="For all your projects.")
    folder: bool = Field(default=False, description="Only for the folder that the question suggests.")


class Enforcement(_Request):
    mode: CheckMode | None = Field(description="Null removes the checks.")
    checks: list[Text] = Field(description="The ids of the checks that were shown.")


class Choice(_Request):
    choice: Text
    text: Text | None = Field(default=None, description="Your wording, for a choice that `wordings` names.")
    commit: bool = Field(default=False, description="Whether a changed instruction file is committed.")


class SameAs(_Request):
    lesson: Text


class Strike(_Request):
    quote: Text = Field(description="The quote's id.")


class Consent(_Request):
    consent: bool = Field(default=False, description="Allows this one call to a model.")


class Switch(_Request):
    on: bool = True


class Run(_Request):
    draft: bool = Field(default=False, description="Also draft with the model that the person has allowed.")


class Drafter(_Request):
    tool: Text | None = Field(description="One of the offer's `tools`, or null for no.")


class Wording(_Request):
    text: Text


class NewLesson(Wording):
    personal: bool = False


class Search(_Request):
    query: Text
    limit: int = Field(default=DEFAULT_LIMIT, ge=1, le=MAX_LIMIT)


class Feedback(_Request):
    answer_id: Text
    rating: Literal["up", "down"]
    chunk_ids: list[Text] = []
    comment: Text | None = None
    correction: Text | None = None


class Prompt(_Request):
    prompt: str
    mode: Mode | None = Field(default=None, description="The default is the project's own.")
    session: Text = ""
    model: Text = ""


class _Reply(BaseModel):
    """The same JSON as the command line gives, which may gain keys."""

    model_config = ConfigDict(extra="allow")


class Question(_Reply):
    id: str
    kind: str
    text: str
    choices: list[str]


class Problem(_Reply):
    detail: str = Field(description="The cause and the remedy.")


class Quote(_Reply):
    session: str
    turn: int | None
    ts: str | None
    quote: str


class Candidate(_Reply):
    id: str
    project: str
    headline: str
    question: str
    status: str
    sessions: int
    agreement: float
    moments: int
    moment_ids: list[str]
    created_at: str
    evidence: list[Quote]


class Lesson(_Reply):
    id: str
    project: str
    text: str
    version: int
    status: str
    files: list[str]
    effect: Effect


class DescribedIssue(Issue):
    text: Annotated[str, Field(description="What is to be done, as a sentence.")]
    failed: bool


class Status(_Reply):
    agents: dict[str, dict[str, int]]


class Hit(_Reply):
    id: str
    text: str
    source: str
    score: float


class Answer(_Reply):
    answer_id: str
    results: list[Hit]
