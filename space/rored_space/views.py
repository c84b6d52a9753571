"""The pieces of HTML that only the web page has. They build on the templates of `rored extract --format html`."""

from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader

from rored.example import Example
from rored.extraction.results import Entity
from rored.formats.page import Language, templates
from rored_space.words import say


def notice(message: str) -> str:
    return _environment().get_template("notice.html").render(message=message)


def render(template: str, language: Language, **values: object) -> str:
    roles = {role: say(role, language).lower() for role in ("head", "tail")}
    return _environment().get_template(template).render(language=language, roles=roles, pair=_pair, **values)


def _pair(example: Example) -> list[Entity]:
    spans = {"head": example.head, "tail": example.tail}
    return [Entity(span.of(example.text), role, *span) for role, span in spans.items()]


@cache
def _environment() -> Environment:
    return templates().overlay(loader=ChoiceLoader([PackageLoader("rored_space"), PackageLoader("rored.formats")]))
