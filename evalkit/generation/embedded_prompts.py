"""What the embedded model is shown. Its examples teach it far more than its instructions do."""

import re

from evalkit.llm.embedded import FewShot

VERSION = "embedded-2"

_POINTERS = (
    "this",
    "these",
    *(f"the {work}" for work in ("study", "paper", "text", "article", "book", "author", "authors")),
)
_FEE = "(bike rental) A late fee of $5 is charged for each hour after 8 pm."
_WHEAT = "We found that mulching reduced evaporation, and so raised wheat yields in dry years."
_PARKING = "(parking) You can use the north lot as long as you display a day pass."
_BACKUPS = "(backups) Files older than a year are not kept, so they cannot be restored."

QUESTION = FewShot(
    "Turn the sentence into one specific question that it answers.",
    (
        (_FEE, "How much is the late fee for a rental bike?"),
        (_WHEAT, "Why does mulching raise wheat yields in dry years?"),
        (_PARKING, "What do I need to display to park in the north lot?"),
        (_BACKUPS, "Can I restore a backup that is more than a year old?"),
    ),
    banned=_POINTERS,
)

REWORDED = FewShot(
    "Ask the same question in other words. Keep names, and replace other words with synonyms.",
    (
        (
            "How much is the late fee for returning a rental bike?",
            "What does it cost to bring a hired bicycle back late?",
        ),
        (
            "How do farming methods affect soil moisture and wheat yields?",
            "How does the way land is cultivated change its water content and the wheat harvest?",
        ),
        (
            "What are the parking rules for visitors at Elm House?",
            "Where may guests leave their cars at Elm House?",
        ),
        (
            "Who has to approve restoring a backup?",
            "Whose permission is needed to recover a backup?",
        ),
    ),
    banned=_POINTERS,
)

SUMMARY = FewShot(
    "Write the one general question that the whole text answers. Name its subject.",
    (
        (
            "(bike rental) Bring the bike to any dock. Wait for the green light. A late fee of $5 "
            "is charged for each hour after 8 pm.",
            "How does returning a rental bike work?",
        ),
        (
            "Twelve plots were watched for six seasons. Mulching reduced evaporation, and deep "
            "ploughing raised it. Wheat yields followed soil moisture closely.",
            "How do farming methods affect soil moisture and wheat yields?",
        ),
        (
            "(parking) Visitors can use the north lot with a day pass. The south lot is for staff. "
            "Cars left overnight are towed.",
            "What are the parking rules for visitors and staff?",
        ),
    ),
    banned=_POINTERS,
    cut_to=(56, 72, 96),
)

SECOND_OPENING = "How"
"""Left to itself, the model nearly always begins a summary's question with "What"."""

_AMOUNT = r"\b(?:\d[\d,.]*|one|two|three|four|five|six|ten|twelve)"
_TIME = r"(?:business |calendar |working )?(?:minute|hour|day|week|month|year)s?\b"

OPENINGS = [
    (re.compile(pattern, re.IGNORECASE), opening)
    for pattern, opening in [
        (r"[$€£]\d|\d ?(?:dollars|euros)", "How much"),
        (rf"\b(?:for|up to|takes?|lasts?|within) {_AMOUNT} {_TIME}", "How long"),
        (rf"{_AMOUNT} {_TIME} (?:after|before|prior|in advance)|\bexpires?\b", "When"),
        (rf"\b(?:up to|at least|more than|maximum of|at most) {_AMOUNT}\b", "How many"),
        (r"\b(?:because (?!of)|so that\b)", "Why"),
        (r"(?:^|, |please )(?:contact|reach out to)\b|\b(?:approved by|must approve)\b", "Who"),
        (r"^(?:in order )?to \w+ [^,]+,|^you can [^,]+ by \w+ing", "How do I"),
        (r"^if you[^,]+, (?:please|you (?:should|must|(?:will )?need))", "What should I do if"),
        (r"^if [^,]+, [^,]*\bwill (?!need)", "What happens if"),
        (r"^when [^,]+, [^,]*\bwill (?!need)", "What happens when"),
        (r"^(?!(?:if|there|when)\b)(?:[^\s,]+ ){1,5}is an? ", "What is"),
        (r"^you (?:can|may (?:not|use|only)|cannot|are (?:not )?(?:allowed|welcome))\b", "Can I"),
        (r"^you (?:must|(?:do not |don['’]t )(?:need|have) to|are (?:not )?required)", "Do I"),
    ]
]
"""What a sentence holds, and how a question that asks for just that begins. The best are first."""


def shown(topic: str, text: str) -> str:
    return f"({topic}) {text}" if topic else text
