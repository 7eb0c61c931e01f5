import { spawn } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { onTestFinished } from 'vitest';
import { createProtocolConnection } from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { BIN, sandbox } from '../../../apps/cli/test/support.js';

/** An editor in a folder with the given files, talking to the built `gpuc lsp`. */
export async function editor(files = {}, flags = ['--mcpu=gfx942']) {
  const box = sandbox(files);
  const server = spawn(process.execPath, [BIN, 'lsp', '--stdio', ...flags], { env: box.env });
  const exited = new Promise((resolve) => server.on('exit', resolve));
  let log = '';
  server.stderr.on('data', (chunk) => (log += chunk));
  const connection = createProtocolConnection(server.stdout, server.stdin);
  onTestFinished(() => void server.kill());
  const uri = (name) => (name.includes(':') ? name : pathToFileURL(box.path(name)).href);
  const texts = new Map();
  const published = [];
  let version = 0;
  connection.onNotification('textDocument/publishDiagnostics', (params) => published.push(params));
  connection.listen();
  await connection.sendRequest('initialize', { rootUri: uri('.'), capabilities: {} });

  const request = (method, name, params) =>
    connection.sendRequest(`textDocument/${method}`, {
      textDocument: { uri: uri(name) },
      ...params,
    });
  const notify = (method, params) => connection.sendNotification(`textDocument/${method}`, params);
  const documentOf = (name) => TextDocument.create(uri(name), '', 0, texts.get(name));
  /** The cursor on the first character of `text`, or at the `|` in it. */
  const cursor = (name, text) => {
    const offset = texts.get(name).indexOf(text.replace('|', ''));
    if (offset < 0) throw new Error(`${name} lacks '${text}'`);
    return documentOf(name).positionAt(offset + Math.max(text.indexOf('|'), 0));
  };
  const type = (name, text) => {
    const textDocument = { uri: uri(name), version: ++version };
    const isOpen = texts.has(name);
    texts.set(name, text);
    return isOpen
      ? notify('didChange', { textDocument, contentChanges: [{ text }] })
      : notify('didOpen', { textDocument: { ...textDocument, languageId: 'asm', text } });
  };
  return {
    ...box,
    uri,
    type,
    published,
    log: () => log,
    text: (name) => texts.get(name),
    save: (name) => notify('didSave', { textDocument: { uri: uri(name) } }),
    close: (name) => texts.delete(name) && notify('didClose', { textDocument: { uri: uri(name) } }),
    async diagnostics(name) {
      // A request is answered only once every check is done.
      await request('definition', name, { position: { line: 0, character: 0 } });
      return published.findLast((params) => params.uri === uri(name))?.diagnostics;
    },
    async findings(name) {
      return (await this.diagnostics(name))?.map(
        ({ code, range }) => `${range.start.line + 1} ${code}`,
      );
    },
    /** The text under each diagnostic. */
    async marked(name) {
      return (await this.diagnostics(name)).map(({ range }) => documentOf(name).getText(range));
    },
    async definedAs(name, text) {
      const places = await request('definition', name, { position: cursor(name, text) });
      return places.map(({ range }) => documentOf(name).getText(range));
    },
    actions(name, text) {
      const at = cursor(name, text);
      return request('codeAction', name, {
        range: { start: at, end: at },
        context: { diagnostics: [] },
      });
    },
    apply: (name, { edit }) =>
      type(name, TextDocument.applyEdits(documentOf(name), edit.changes[uri(name)])),
    hover: async (name, text) =>
      (await request('hover', name, { position: cursor(name, text) }))?.contents.value,
    async definition(name, text) {
      const places = await request('definition', name, { position: cursor(name, text) });
      return places?.map(({ uri, range }) => `${uri.split('/').at(-1)}:${range.start.line + 1}`);
    },
    async hints(name) {
      const range = { start: { line: 0, character: 0 }, end: { line: 1000, character: 0 } };
      const hints = await request('inlayHint', name, { range });
      return hints.map(({ position, label }) => `${position.line + 1} ${label}`);
    },
    async quit() {
      await connection.sendRequest('shutdown');
      await connection.sendNotification('exit');
      return exited;
    },
  };
}
