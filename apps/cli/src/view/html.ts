import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { FunctionData, ViewIndex } from './data.js';

/**
 * One self-contained page. `assets` is the folder with its built script and style. Each function is
 * compressed apart, so that the page unpacks only the one that it shows.
 */
export function renderHtml(
  index: ViewIndex,
  functions: readonly FunctionData[],
  assets: string,
): string {
  const script = readFileSync(join(assets, 'view-page.js'), 'utf8');
  const style = readFileSync(join(assets, 'view-page.css'), 'utf8');
  // The input reaches the page only as data, and only these two elements may act on it.
  const policy = `default-src 'none'; img-src data:; script-src ${hash(script)}; style-src ${hash(style)}`;
  const packed = functions.map(
    (func, at) => `<script id="function-${at}" type="application/gzip">${pack(func)}</script>\n`,
  );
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
<noscript>This page needs JavaScript.</noscript>
<script id="index" type="application/json">${JSON.stringify(index).replaceAll('<', '\\u003c')}</script>
${packed.join('')}<script>${script}</script>
</body>
</html>
`;
}

// The bundler would hoist a static import of either module into every run.

function pack(func: FunctionData): string {
  const { gzipSync } = process.getBuiltinModule('node:zlib');
  return gzipSync(JSON.stringify(func)).toString('base64');
}

function hash(text: string): string {
  const { createHash } = process.getBuiltinModule('node:crypto');
  return `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
}
