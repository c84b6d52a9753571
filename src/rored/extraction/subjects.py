"""Romanian drops its subjects: in "Ana Pop este pictoriță. S-a născut la Sibiu." the second fact is hers too."""

import re

from rored.extraction.reader import Mention
from rored.text.normalize import strip_diacritics

_TIME = (
    r"(?:(?:în|din|până în|între|după|începând cu|la|pe) [^,]{0,28}?\d{4},? |(?:apoi|ulterior|în prezent|astăzi),? )"
)
_VERB = r"""(?:s-a|și-a|[il]-a|a) \w{2,}[ts]\b|(?:este|era) (?:căsătorit|membr|autor|fiu|fiic|situat|absolvent|profes)
|se află|are sediul|face parte|lucrează|locuiește|trăiește|joacă|conduce|studiază|predă""".replace("\n", "")
_OPENING = re.compile(strip_diacritics(rf"{_TIME}?(?P<pronoun>el |ea |)(?=(?:nu )?(?:{_VERB}))"), re.IGNORECASE)
_BEFORE_SUBJECT = re.compile(r"(?:[^\W\d]+ )?[„\"«]?")  # "Poetul ", "Comuna "
_PREPOSITION = re.compile(r"(?:cu|de|din|după|în|la|lui|pe|pentru|prin|spre|despre|lângă|între) [„\"«]?", re.IGNORECASE)
_AFTER_SUBJECT = re.compile(
    r"[”\"»]?(?: \([^()]*\))?(?:, [^,]{1,80},)? (?:este|e|era|a|s-a|și-a|se|are|\w+(?:ează|ește)) "
)
_OBJECT_MARK = re.compile(r"(?:\b(?:cu|de|din|la|lui|pe|pentru|despre|către|și)|,) (?:\w+ )?\Z")
_CAN_BE_SUBJECT = ("PER", "ORG", "LOC", "WORK")


def sole_subject(text: str, mentions: list[Mention]) -> Mention | None:
    """The name that opens the sentence as its subject, unless a person in it could be meant next just as well."""
    named = [mention for mention in mentions if mention.type in _CAN_BE_SUBJECT]
    if not named or any(mention.type == "PER" for mention in named[1:]):
        return None
    start, end = named[0].span
    opens = _BEFORE_SUBJECT.fullmatch(text, 0, start) and not _PREPOSITION.fullmatch(text, 0, start)
    return named[0] if opens and _AFTER_SUBJECT.match(text, end) else None


def subject_gap(text: str) -> tuple[int, int] | None:
    """Where the sentence has no subject before its verb, or only a pronoun: the stretch that a name could replace."""
    opening = _OPENING.match(strip_diacritics(text[:80]))
    return opening.span("pronoun") if opening else None


def has_own_subject(text: str, mentions: list[Mention]) -> bool:
    """A subject may also follow its verb: "A venit apoi Ion Pop". A person who is an object has a preposition."""
    people = (mention.span.start for mention in mentions if mention.type == "PER")
    return any(not _OBJECT_MARK.search(text, max(0, start - 40), start) for start in people)
