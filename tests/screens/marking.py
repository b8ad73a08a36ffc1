"""Scripts that mark a page's controls, each in the manner of one family of agents."""

# Each gets a box `r`, a number `n` and a colour `c`, and gives the styles of the outline and of the tag.
STYLES = {
    "dashed": """[`outline: 2px dashed ${c}`,
        `left: ${r.left}px; top: ${Math.max(0, r.top - 19)}px; padding: 2px 4px; border-radius: 2px`]""",
    "washed": """[`border: 2px solid ${c}; background: ${c}1A`,
        `right: ${innerWidth - r.right + 2}px; top: ${r.top + 2}px; padding: 1px 4px; border-radius: 4px`]""",
    "solid": """[`outline: 2px solid ${c}`,
        `left: ${r.left - 2}px; top: ${r.top - 16}px; padding: 1px 3px; font-weight: bold`]""",
}
COLOURS = {
    "random": "'#' + [0, 1, 2].map(() => (16 + random() % 190).toString(16)).join('')",
    "palette": "['#FF0000', '#008080', '#0000FF', '#FFA500', '#800080', '#4682B4', '#DC143C'][n % 7]",
    "black": "'#000000'",
}


def marking(style, colours, seed):
    return f"""
    let state = {seed}, n = {seed} * 3;
    const random = () => (state = (state * 1103 + 12345) % 65521);
    for (const control of document.querySelectorAll('a, button, input, select, h2, h3, th')) {{
        const r = control.getBoundingClientRect(), c = {COLOURS[colours]};
        if (!r.width || r.top > innerHeight) continue;
        const [outline, tag] = {STYLES[style]};
        document.documentElement.insertAdjacentHTML('beforeend', `
            <div style="position: fixed; z-index: 9998; box-sizing: border-box; ${{outline}};
              left: ${{r.left}}px; top: ${{r.top}}px; width: ${{r.width}}px; height: ${{r.height}}px"></div>
            <div style="position: fixed; z-index: 9999; font: 12px sans-serif; color: white;
              background: ${{c}}; ${{tag}}">${{n++}}</div>`);
    }}"""
