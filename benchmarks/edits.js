// Edits a page in a known way and returns the answer from the DOM, or null if the page has no place for it.
([kind, seed]) => {
  let state = seed * 2654435761 % 2147483647 || 1;
  const random = () => (state = state * 48271 % 2147483647) / 2147483647;
  const pick = list => list[Math.floor(random() * list.length)];
  const edges = r => [r.left, r.top, r.right, r.bottom].map(Math.round);
  const boxOf = node => {
    const range = document.createRange();
    range.selectNode(node);
    return node.nodeType === Node.TEXT_NODE ? range.getBoundingClientRect() : node.getBoundingClientRect();
  };
  const inView = (node, element = node) => {
    const r = boxOf(node);
    const within = r.top > 4 && r.left >= 0 && r.bottom + scrollY < innerHeight - 4 && r.right <= innerWidth;
    const onTop = x => element.contains(document.elementFromPoint(x, (r.top + r.bottom) / 2));
    return within && r.width > 5 && r.height > 9 && element.checkVisibility({opacityProperty: true})
      && onTop(r.left + 2) && onTop(r.right - 2);
  };
  const all = selector => [...document.querySelectorAll(selector)].filter(element => inView(element));
  const texts = pattern => {
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), found = [];
    while (walker.nextNode()) {
      const node = walker.currentNode, parent = node.parentElement;
      const oneLine = boxOf(node).height < 1.9 * parseFloat(getComputedStyle(parent).fontSize);
      if (pattern.test(node.data.trim()) && oneLine && parent !== window.clock && inView(node, parent)) found.push(node);
    }
    return found;
  };
  const retext = (node, change) => {
    if (!node) return null;
    const before = node.data.trim(), old = edges(boxOf(node)), after = change(before);
    node.data = node.data.replace(before, () => after);
    const box = edges(boxOf(node)).map((edge, i) => (i < 2 ? Math.min : Math.max)(edge, old[i]));
    return inView(node, node.parentElement) ? {change: 'changed', before, after, box} : null;
  };
  const restyle = (rule, applies) => {
    const node = pick(texts(/^[\w$€][\w .,]{5,24}$/).filter(n => applies(getComputedStyle(n.parentElement))));
    if (!node) return null;
    const span = Object.assign(document.createElement('font'), {style: rule});
    node.replaceWith(span);
    span.append(node);
    return {change: 'visual', before: null, after: null, box: edges(boxOf(node))};
  };
  const add = (text, style) => Object.assign(document.createElement('div'), {textContent: text, style});
  const field = () => all('input[type=text], input[type=email], input[type=search], input:not([type])')
    .filter(input => !input.disabled && input.offsetWidth > 110);
  const values = [['240', '7'], ['Lisbon', 'Lisburn'], ['QX-5068', 'QX-5088'], ['4 nights', '5 nights']];

  return {
    text: () => retext(pick(texts(/^[A-Za-z][A-Za-z .,]{3,24}$/)),
      () => pick(['On hold', 'Überfällig', 'Not listed', 'Retry later', 'Sold out'])),
    digit: () => retext(pick(texts(/^(?=.*\d).{1,30}$/)), text => {
      const at = pick([...text.matchAll(/\d/g)]).index;
      return text.slice(0, at) + (+text[at] + 1 + Math.floor(random() * 9)) % 10 + text.slice(at + 1);
    }),
    remove() {
      const node = pick(texts(/^[A-Za-z][A-Za-z ]{3,30}$/).filter(n => !n.parentElement.children.length));
      if (!node) return null;
      node.parentElement.style.cssText += ';transition:none;visibility:hidden';
      return {change: 'removed', before: node.data.trim(), after: null, box: edges(boxOf(node.parentElement))};
    },
    error() {
      const place = pick(all('form, table, p, h1, h2, h4').filter(element => element.offsetWidth > 280));
      const after = pick(['That code has already been used', 'Die Zahlung wurde abgelehnt', 'No seats are left']);
      const banner = add(after, 'padding:12px 16px;margin-bottom:14px;font-size:15px;text-align:left;' + pick([
        'background:#fde8e8;color:#9b1c1c;border:1px solid #f8b4b4;border-radius:6px',
        'background:#c62828;color:#fff', 'background:#3b1418;color:#ff9aa2;border-radius:4px']));
      place?.before(banner);
      return place && inView(banner)
        ? {change: 'appeared', before: null, after, box: edges(boxOf(banner)), type: 'error'} : null;
    },
    toast() {
      const after = pick(['Link copied', 'Changes kept', 'Two files added']);
      const toast = add(after, `position:fixed;z-index:99999;right:24px;top:${80 + random() * 480}px;` +
        'padding:12px 18px;font-size:15px;border-radius:6px;color:#fff;background:' + pick(['#424a57', '#15803d']));
      document.body.append(toast);
      return {change: 'appeared', before: null, after, box: edges(boxOf(toast))};
    },
    row() {
      const row = pick(all('tbody tr').filter(tr => tr.nextElementSibling && inView(tr.nextElementSibling)));
      const node = row && texts(/^.{4,40}$/).filter(n => row.contains(n)).sort((a, b) => b.length - a.length)[0];
      if (!node) return null;
      const answer = {change: 'removed', before: node.data.trim(), after: null, box: edges(boxOf(row))};
      row.remove();
      return answer;
    },
    fill() {
      window.filled = [pick(field()), pick(values)];
      return filled[0] ? (filled[0].value = filled[1][0]) : null;
    },
    value() {
      const [input, [before, after]] = filled;
      input.value = after;
      return {change: 'changed', before, after, box: edges(boxOf(input)), type: 'input'};
    },
    colour() {
      const vivid = element => {
        const [r, g, b, alpha = 1] = getComputedStyle(element).backgroundColor.match(/[\d.]+/g).map(Number);
        return alpha === 1 && Math.max(r, g, b) - Math.min(r, g, b) > 60;
      };
      const button = pick(all('button, .btn').filter(vivid));
      if (!button) return null;
      button.style.cssText += ';transition:none;background:#9aa0a6 !important;border-color:#9aa0a6 !important';
      return {change: 'visual', before: null, after: null, box: edges(boxOf(button))};
    },
    tick() {
      const box = pick(all('input[type=checkbox]'));
      if (!box) return null;
      box.checked = !box.checked;
      return {change: 'visual', before: null, after: null, box: edges(boxOf(box))};
    },
    sign: () => retext(pick(texts(/^[$€]?\d[\d.,]{1,12}$/)), text => '-' + text),
    bold: () => restyle('font-weight:bold', style => style.fontWeight < 500),
    underline: () => restyle('text-decoration:underline', style => style.textDecorationLine === 'none'),
    strike: () => restyle('text-decoration:line-through', style => style.textDecorationLine === 'none'),
    scroll() {
      scrollTo({top: 40 + random() * 220, behavior: 'instant'});
      return scrollY >= 30 || null;
    },
    antialias() {
      document.body.style.cssText += ';text-rendering:geometricPrecision;position:relative;left:0.4px;top:0.3px';
      return true;
    },
    clock() {
      window.clock ??= document.body.appendChild(add('', 'position:fixed;z-index:99999;right:0;bottom:0;' +
        'padding:5px 20px;font-size:13px;background:#e8e8e8;color:#222'));
      return clock.textContent = new Date(random() * 864e5).toISOString().slice(11, 19);
    },
  }[kind]();
}
