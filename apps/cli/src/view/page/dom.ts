/// <reference lib="dom" />

/** Strings become text nodes, so nothing from the input is ever parsed as markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: readonly (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const node = document.createElement(tag);
  if (className !== '') node.className = className;
  node.append(...children);
  return node;
}

export function button(
  className: string,
  onClick: () => void,
  ...children: readonly (Node | string)[]
): HTMLButtonElement {
  const node = element('button', className, ...children);
  node.addEventListener('click', onClick);
  return node;
}

export function byId(id: string): HTMLElement {
  const node = document.getElementById(id);
  if (node === null) throw new Error(`the page has no #${id}`);
  return node;
}

/** Like `replaceChildren`, for lists too long to spread into a call. */
export function fill<Parent extends Element>(parent: Parent, children: readonly Node[]): Parent {
  parent.replaceChildren();
  for (const child of children) parent.append(child);
  return parent;
}
