// Reads the data that `renderHtml` put into the page.
import type { FunctionData, ViewIndex } from '../../data.js';

let latest: { index: number; data: Promise<FunctionData | undefined> } | undefined;

export function readIndex(): ViewIndex {
  return JSON.parse(document.getElementById('index')?.textContent ?? '') as ViewIndex;
}

/** Undefined if the file has no such function. */
export function loadFunction(index: number): Promise<FunctionData | undefined> {
  if (latest?.index !== index) latest = { index, data: unpack(index) };
  return latest.data;
}

async function unpack(index: number): Promise<FunctionData | undefined> {
  const packed = document.getElementById(`function-${index}`)?.textContent;
  if (packed === undefined) return undefined;
  const text = atob(packed);
  const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'));
  return (await new Response(stream).json()) as FunctionData;
}
