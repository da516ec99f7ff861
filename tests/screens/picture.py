"""A screen as SVG. Each character has its own place, so any monospace font will do and none is fetched."""

from html import escape

from rich.cells import cell_len
from rich.terminal_theme import MONOKAI

from tests.screens.driving import strips

WIDE, HIGH, MARGIN = 9, 18, 12
FONTS = "ui-monospace, 'DejaVu Sans Mono', Menlo, Consolas, monospace"


def svg(app):
    paper = app.current_theme.background if not app.current_theme.ansi else "#0c0c0c"
    boxes, texts = [], []
    for y, strip in enumerate(strips(app)):
        x = 0
        for text, style, _ in strip.simplify():
            pen, ground = _colours(style, paper)
            if ground != paper:
                box = f"M{x * WIDE} {y * HIGH}h{cell_len(text) * WIDE}v{HIGH}H{x * WIDE}"
                boxes.append(f'<path d="{box}" fill="{ground}"/>')
            glyphs = []
            for char in text:
                glyphs += [f'<tspan x="{x * WIDE}">{escape(char)}</tspan>'] * (not char.isspace())
                x += cell_len(char)
            if glyphs:
                look = ' font-weight="bold"' * bool(style and style.bold) + ' opacity=".6"' * bool(
                    style and style.dim
                )
                texts.append(f'<text y="{y * HIGH + 14}" fill="{pen}"{look}>{"".join(glyphs)}</text>')
    width, height = app.size.width * WIDE + 2 * MARGIN, app.size.height * HIGH + 2 * MARGIN
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}"',
            f' font-family="{FONTS}" font-size="15">',
            f'<rect width="{width}" height="{height}" rx="8" fill="{paper}"/>',
            f'<g transform="translate({MARGIN} {MARGIN})"><g shape-rendering="crispEdges">',
            *boxes,
            "</g>",
            *texts,
            "</g></svg>\n",
        ]
    )


def _colours(style, paper):
    def of(colour, usual):
        return usual if colour is None or colour.is_default else colour.get_truecolor(MONOKAI).hex

    pen, ground = of((style and style.color) or None, "#d9d9d9"), of((style and style.bgcolor) or None, paper)
    return (ground, pen) if style and style.reverse else (pen, ground)
