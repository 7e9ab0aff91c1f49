// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
const element = (id) => document.getElementById(id);
const slack = 1e-6;
const frames = new Map(Array.from(element('frames').children, (node) => {
  const [start, share, row] = node.dataset.at.split(' ').map(Number);
  const [title, box, label] = node.children;
  const name = title.textContent.slice(0, title.textContent.lastIndexOf(' ('));
  return [node, { node, start, share, row, title, box, label, name, end: start + share }];
}));
const [all] = frames.values();

function place(frame, start, share) {
  const room = Math.floor((share * span - 6) / letter);
  frame.box.setAttribute('x', margin + start * span);
  frame.box.setAttribute('width', share * span);
  frame.label.setAttribute('x', margin + start * span + 3);
  frame.label.textContent = frame.name.length <= room ? frame.name
    : room > 3 ? frame.name.slice(0, room - 2) + '..' : '';
}

function zoom(top) {
  const holds = (a, b) => a.row <= b.row && a.start <= b.start + slack && a.end >= b.end - slack;
  for (const frame of frames.values()) {
    const inside = holds(top, frame), below = !inside && holds(frame, top);
    frame.node.classList.toggle('hidden', !inside && !below);
    frame.node.classList.toggle('below', below);
    if (inside) place(frame, (frame.start - top.start) / top.share, frame.share / top.share);
    if (below) place(frame, 0, 1);
  }
}

// As a regular expression if it is one, and in any case as plain text.
function search(text) {
  let pattern = null, reached = 0, share = 0;
  try { pattern = new RegExp(text, 'i'); } catch { /* plain text alone */ }
  const found = Array.from(frames.values()).filter((frame) => frame.node.classList.toggle(
    'found', Boolean(text) && (frame.name.includes(text) || Boolean(pattern?.test(frame.name)))));
  for (const frame of found.sort((a, b) => a.start - b.start)) {
    share += Math.max(frame.end - Math.max(frame.start, reached), 0);
    reached = Math.max(reached, frame.end);
  }
  element('matched').textContent = text ? `Matched: ${(100 * share).toFixed(1)}%` : '';
}

element('frames').addEventListener('click', (event) => zoom(frames.get(event.target.parentNode)));
element('frames').addEventListener('mouseover', (event) => {
  element('details').textContent = frames.get(event.target.parentNode).title.textContent;
});
element('search').addEventListener('input', (event) => search(event.target.value));
window.addEventListener('keydown', (event) => {
  if (event.key === 'Escape') { zoom(all); search(element('search').value = ''); }
});
