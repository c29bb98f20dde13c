"""Write rows with the embedded model.

It is too small to find evidence or to be trusted with an answer. So our code picks a statement or
a section, which is both the evidence and the answer, and the model only turns it into a question.
Keyword queries and paraphrases are then made from the questions that pass the checks.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from evalkit.generation import embedded_prompts as prompts
from evalkit.generation.embedded_checks import Checks, first_question
from evalkit.generation.embedded_tasks import Task, in_manner_of, tasks_for
from evalkit.generation.writer import Brief, Draft, Estimate, Steering, Written
from evalkit.llm.embedded import CrossEncoder, EmbeddedModel, FewShot, Text
from evalkit.llm.usage import NO_USAGE, Usage

# The cross-encoder's logit for a question and its evidence. A longer text scores lower.
_LEAST_FOR_FACT, _LEAST_FOR_SECTION = 7.0, 4.0
_DRAFTS_A_ROW = 2.4
# On two cores. Besides its drafts, a run reads each prompt's examples and ends in small batches.
_SECONDS_A_DRAFT, _SECONDS_A_RUN = 0.6, 15
_TOKENS_A_DRAFT = 90, 16


class EmbeddedWriter:
    prompt_version = prompts.VERSION
    # Questions on one sentence copy its words, which flatters keyword search, so they are the few.
    # There is no `out_of_context`: this model cannot tell what a passage leaves unanswered.
    categories = (
        *["broad_summary"] * 4,
        *["paraphrase"] * 3,
        "keyword_search",
        "direct_fact",
        "specific_detail",
    )
    batch_size = 40
    concurrency = 1

    def __init__(self, model: EmbeddedModel, steering: Steering) -> None:
        self.name = model.name
        self._model = model
        self._steering = steering
        self._judge = CrossEncoder(model.cache)
        self._checks = Checks()

    def estimate(self, briefs: Sequence[Brief]) -> Estimate:
        drafts = round(_DRAFTS_A_ROW * sum(len(brief.categories) for brief in briefs))
        read, written = _TOKENS_A_DRAFT
        seconds = _SECONDS_A_RUN + drafts * _SECONDS_A_DRAFT
        return Estimate(Usage(drafts, drafts * read, drafts * written), seconds)

    def write(self, briefs: Sequence[Brief]) -> list[Written]:
        refusals = [language_refusal(brief.language) for brief in briefs]
        planned = [
            [] if refusal else tasks_for(brief, self._steering.examples)
            for brief, refusal in zip(briefs, refusals, strict=True)
        ]
        results = iter(self._carry_out([task for tasks in planned for task in tasks]))
        replies = []
        for brief, refusal, tasks in zip(briefs, refusals, planned, strict=True):
            own = list(islice(results, len(tasks)))
            refused = [Draft(brief.categories[0], "", drop_reason=refusal)] if refusal else []
            usage = sum((usage for _, usage in own), NO_USAGE)
            replies.append(Written(refused or [draft for draft, _ in own], usage))
        return replies

    def _carry_out(self, tasks: Sequence[Task]) -> list[tuple[Draft, Usage]]:
        texts: dict[Task, Text] = {}
        for prompt, broad in ((prompts.SUMMARY, True), (prompts.QUESTION, False)):
            shown = {t: prompts.shown(t.topic, t.evidence.text) for t in tasks if t.broad == broad}
            texts |= self._ask(prompt, shown)
        drafts = self._checked(texts)

        passed = [task for task in tasks if not drafts[task].drop_reason]
        again = self._ask(
            prompts.REWORDED, {t: drafts[t].query for t in passed if t.category == "paraphrase"}
        )
        for task, draft in self._checked(again, reworded=True).items():
            if not draft.drop_reason and self._checks.keeps_subject(
                drafts[task].query, draft.query
            ):
                is_paraphrase = self._checks.is_paraphrase(draft.query, draft.answer)
                drafts[task] = replace(draft, category="paraphrase") if is_paraphrase else draft
        for task in passed:
            keywords = task.category == "keyword_search" and self._checks.keywords(
                drafts[task].query
            )
            if keywords:
                drafts[task] = replace(drafts[task], category=task.category, query=keywords)
        return [
            (
                replace(drafts[task], query=in_manner_of(task.like, drafts[task].query)),
                texts[task].usage + again.get(task, Text("")).usage,
            )
            for task in tasks
        ]

    def _ask(self, prompt: FewShot, inputs: dict[Task, str]) -> dict[Task, Text]:
        instruction = f"{prompt.instruction} {self._steering.instructions}".strip()
        # Left to itself, a rewording would lose the manner of the user's example.
        free = prompt is prompts.REWORDED
        replies = self._model.write(
            replace(prompt, instruction=instruction),
            list(inputs.values()),
            openings=["" if free and not task.like else task.opening for task in inputs],
            max_tokens=32,
            one_line=True,
        )
        return dict(zip(inputs, replies, strict=True))

    def _checked(self, texts: dict[Task, Text], *, reworded: bool = False) -> dict[Task, Draft]:
        """The rules come first, as they cost nothing. Then the cross-encoder reads what is left."""
        drafts = {task: self._draft(task, text.value, reworded) for task, text in texts.items()}
        sound = [task for task, draft in drafts.items() if not draft.drop_reason]
        scores = self._judge.score([(drafts[task].query, task.judged) for task in sound])
        for task, score in zip(sound, scores, strict=True):
            if score < (_LEAST_FOR_SECTION if task.broad else _LEAST_FOR_FACT):
                reason = "The evidence does not seem to answer the question."
                drafts[task] = replace(drafts[task], drop_reason=reason)
        return drafts

    def _draft(self, task: Task, reply: str, reworded: bool) -> Draft:
        question, evidence = first_question(reply), task.evidence
        return Draft(
            "broad_summary" if task.broad else self._checks.category(question),
            question,
            evidence.text,
            task.passage[evidence.start : evidence.end],
            self._checks.fault(
                question,
                evidence.text,
                task.topic,
                task.passage,
                broad=task.broad,
                reworded=reworded,
            ),
        )


def language_refusal(language: str | None) -> str:
    """Why the embedded model cannot write about text in this language, or nothing."""
    if language in (None, EmbeddedModel.files.language):
        return ""
    return (
        f"The embedded model writes only English, and this text is in '{language}'. "
        "Choose a hosted model or an Ollama server."
    )
