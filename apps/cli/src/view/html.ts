import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ViewData } from './data.js';

/** One self-contained page. `assets` is the folder with the page's built script and style. */
export function renderHtml(data: ViewData, assets: string): string {
  const script = readFileSync(join(assets, 'view-page.js'), 'utf8');
  const style = readFileSync(join(assets, 'view-page.css'), 'utf8');
  // The input reaches the page only as JSON, and only these two elements may act on it.
  const policy = `default-src 'none'; img-src data:; script-src ${hash(script)}; style-src ${hash(style)}`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>gpuc</title>
<style>${style}</style>
</head>
<body>
<header>
<h1 id="file"></h1>
<label>Function <select id="function"></select></label>
<nav id="stages" aria-label="Stage"></nav>
</header>
<p id="status"><span id="summary"></span><span id="legend"></span></p>
<main>
<section id="graph-pane" aria-label="Control-flow graph">
<div id="zoom"><button id="zoom-out" aria-label="Zoom out">−</button><button id="zoom-in" aria-label="Zoom in">+</button></div>
<div id="graph"></div>
</section>
<section id="code" aria-label="Code" tabindex="0"></section>
<aside><section id="details" aria-live="polite"></section><section id="findings"></section></aside>
</main>
<script id="data" type="application/json">${JSON.stringify(data).replaceAll('<', '\\u003c')}</script>
<script>${script}</script>
</body>
</html>
`;
}

function hash(text: string): string {
  // The bundler would hoist a static import into every run.
  const { createHash } = process.getBuiltinModule('node:crypto');
  return `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
}
