// Dresses a page for one screenshot. `strike` puts it back, so the application never sees a fault.
window.stage = (() => {
  const FONT = 'font:15px/1.4 "Liberation Sans"';
  const undo = [];
  const tidy = (text) => text.replace(/\s+/g, " ").trim();
  const shape = (text) => tidy(text).replace(/\S*\d\S*/g, "#");
  const pageName = () => shape(document.title);

  function make(name, css, html) {
    const element = document.createElement(`x-${name}`);
    element.dataset.stage = name;
    element.style.cssText = `display:block;box-sizing:border-box;${FONT};${css}`;
    element.innerHTML = html;
    return element;
  }

  function briefly(parent, element) {
    parent.prepend(element);
    undo.push(() => element.remove());
    return element;
  }

  // A popover, because nothing else lies above an application's modal dialog.
  function float(name, css, html) {
    const element = briefly(document.documentElement, make(name, `all:initial;color-scheme:inherit;position:fixed;${FONT};${css}`, html));
    element.popover = "manual";
    element.showPopover();
  }

  function shows(element, box) {
    if (box.width < 4 || box.top < 0 || box.left < 0 || box.bottom > innerHeight || box.right > innerWidth) return false;
    const onTop = (x) => element.contains(document.elementFromPoint(x, box.top + box.height / 2));
    return element.checkVisibility({ opacityProperty: true }) && onTop(box.left + 2) && onTop(box.right - 2);
  }

  function path(node) {
    if (node === document.body) return "";
    const kin = [...node.parentNode.childNodes].filter((other) => other.nodeName === node.nodeName);
    return `${path(node.parentNode)}/${node.nodeName}${kin.indexOf(node)}`;
  }

  function line(node) {
    let block = node.parentElement;
    while (getComputedStyle(block).display === "inline") block = block.parentElement;
    const oneLine = block.innerText && !block.innerText.trim().includes("\n");
    return tidy(oneLine ? block.innerText : node.data);
  }

  function boxOf(node) {
    const range = document.createRange();
    range.selectNode(node);
    return range.getBoundingClientRect();
  }

  function* texts() {
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode()); ) {
      if (node.data.trim() && !node.parentElement.closest("[data-stage], textarea, select")) yield node;
    }
  }

  function advertise({ banner, cards, offer, picks }) {
    const host = (selector, name) => (selector && !document.querySelector(`x-${name}`) ? document.querySelector(selector) : null);
    const card = ([name, price, hue]) => `<div style="width:150px;padding:8px;border:1px solid #8888;border-radius:6px">
      <div style="height:48px;background:linear-gradient(${hue}deg,hsl(${hue} 60% 45%),hsl(${hue + 70} 60% 75%))"></div>
      <b>${name}</b><br>${price}</div>`;
    const row = `Recommended for you<div style="display:flex;gap:12px">${picks.map(card).join("")}</div>`;
    const strip = `padding:8px;text-align:center;color:#fff;background:hsl(${offer[1]} 55% 32%)`;
    host(cards, "cards")?.prepend(make("cards", "padding:10px 0", row));
    host(banner, "banner")?.prepend(make("banner", strip, offer[0]));
  }

  // Returns whether the fault can be seen.
  function plant({ kind, page, spot, pattern, index, words }, content) {
    if (page && page !== pageName()) return false;
    if (kind === "unstyled") {
      for (const sheet of document.styleSheets) {
        sheet.disabled = true;
        undo.push(() => (sheet.disabled = false));
      }
      return true;
    }
    if (kind === "error") {
      const look = "padding:10px 14px;border:1px solid #d9908c;border-radius:4px;background:#fbe9e7;color:#a3231b;";
      const alert = briefly(document.querySelector(content), make("alert", `${look}margin:8px`, words));
      if (!shows(alert, alert.getBoundingClientRect())) {
        alert.remove();
        float("alert", `${look}right:24px;bottom:24px`, words);
      }
      return true;
    }
    const node = [...texts()].find((text) => shape(text.data) === spot[2] && path(text) === spot[1]);
    if (!node) return false;
    const [before, seen] = [node.data, shows(node.parentElement, boxOf(node))];
    let count = 0;
    const edited = tidy(before).replace(new RegExp(pattern, "g"), (old) => (count++ === index ? words : old));
    node.data = before.match(/^\s*/)[0] + edited + before.match(/\s*$/)[0];
    undo.push(() => (node.data = before));
    return seen;
  }

  const covers = {
    loading: (turn) => float("cover", "inset:0;display:grid;place-items:center;background:color-mix(in srgb,Canvas 88%,transparent)",
      `<div style="width:44px;height:44px;border:5px solid #8884;border-top-color:#3b78c4;border-radius:50%;rotate:${turn}deg"></div>`),
    dialog: () => float("cover", "inset:0;display:grid;place-items:center;background:#0008",
      `<div style="width:380px;padding:22px;border-radius:8px;background:#fff;color:#222"><b>Your privacy</b><br>
      This site stores cookies to remember your choices.<br><br>
      <span style="padding:8px 18px;border-radius:4px;background:#2457a6;color:#fff">Allow cookies</span></div>`),
  };

  return {
    set({ adverts, fault, content, cover, turn, pointer }) {
      advertise(adverts);
      const [x, y] = [scrollX, scrollY];
      if (fault) undo.push(() => scrollTo(x, y));
      const planted = Boolean(fault) && plant(fault, content) && !cover;
      const visible = cover ? [] : [...texts()].filter((node) => shows(node.parentElement, boxOf(node)));
      const survey = visible.map((node) => [pageName(), path(node), shape(node.data), tidy(node.data), line(node)]);
      if (pointer) {
        float("pointer", `left:${pointer[0]}px;top:${pointer[1]}px`,
          '<svg width="14" height="21"><path d="M1 1v16l4-4 3 7 2-1-3-7h5z" fill="#000" stroke="#fff"/></svg>');
      }
      covers[cover]?.(turn);
      return { planted, survey };
    },
    strike() {
      while (undo.length) undo.pop()();
    },
  };
})();
