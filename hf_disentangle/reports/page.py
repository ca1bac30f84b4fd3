"""A job's report as one HTML file, in which users' text stays text."""

from jinja2 import Environment, PackageLoader, StrictUndefined

TEMPLATES = PackageLoader("hf_disentangle", "")  # each stands in its job's folder


def render_page(template: str, **values: object) -> str:
    pages = Environment(loader=TEMPLATES, undefined=StrictUndefined, autoescape=True, trim_blocks=True)
    return pages.get_template(template).render(**values)
