"""GraphML, for Gephi, yEd, Cytoscape, Neo4j and NetworkX."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import TextIO
from urllib.parse import quote

from rored.formats.graph import fact_graph
from rored.formats.result import Result, one_line

_KEYS = {
    "node": {"label": "string", "type": "string", "aliases": "string"},
    "edge": {"label": "string", "relation": "string", "count": "int", "score": "double", "evidence": "string"},
}


def write_graphml(results: Iterable[Result], out: TextIO) -> None:
    with fact_graph(results) as graph:
        out.write('<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
        for element, keys in _KEYS.items():
            for name, type_ in keys.items():
                out.write(f'  <key id="{element}_{name}" for="{element}" attr.name="{name}" attr.type="{type_}"/>\n')
        out.write('  <graph edgedefault="directed">\n')
        for node in graph.nodes():
            data = _data("node", {"label": node.text, "type": node.type, "aliases": " | ".join(node.aliases)})
            out.write(f'    <node id="{_id(node.id)}">{data}</node>\n')
        for number, fact in enumerate(graph.facts()):
            evidence = " | ".join(f"[{each['id']}] {each['sentence']}" for each in fact.evidence)
            values = {"label": fact.label, "relation": fact.relation, "count": fact.count, "score": fact.score}
            data = _data("edge", {**values, "evidence": evidence})
            out.write(
                f'    <edge id="e{number}" source="{_id(fact.head.id)}" target="{_id(fact.tail.id)}">{data}</edge>\n'
            )
        out.write("  </graph>\n</graphml>\n")


def _id(name: str) -> str:
    """GraphML's ids are XML name tokens, which hold neither a slash nor a percent sign."""
    return quote(name).replace("/", ":").replace("%", ".")


def _data(element: str, values: Mapping[str, object]) -> str:
    return "".join(
        f'<data key="{element}_{name}">{escape(one_line(str(value)))}</data>' for name, value in values.items()
    )
