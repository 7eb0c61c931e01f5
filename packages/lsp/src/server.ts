import { messageOf, type Position } from '@gpuc/ir';
import {
  CodeActionKind,
  createConnection,
  DidChangeWatchedFilesNotification,
  TextDocumentSyncKind,
  type CancellationToken,
  type Connection,
  type ServerCapabilities,
  type TextDocumentIdentifier,
  type TextDocumentPositionParams,
} from 'vscode-languageserver/node';
import { actionsAt } from './actions.js';
import { Buffers, pathOf } from './buffers.js';
import type { Checked } from './check.js';
import { hintsIn } from './hints.js';
import type { ServerHost } from './host.js';
import { hoverAt } from './hover.js';
import { definitionRangeOf, placeOf } from './ranges.js';
import { termAt } from './terms.js';
import { Workspace } from './workspace.js';

const CAPABILITIES: ServerCapabilities = {
  textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
  codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix] },
  hoverProvider: true,
  definitionProvider: true,
  inlayHintProvider: true,
};

/** Speaks the Language Server Protocol on the streams, and ends the process when the editor does. */
export function serve(
  host: ServerHost,
  input: NodeJS.ReadableStream,
  output: NodeJS.WritableStream,
): void {
  const connection = createConnection(input, output);
  const buffers = new Buffers();
  const workspace = new Workspace(host, buffers, (params) => {
    void connection.sendDiagnostics(params);
  });
  followEditor(connection, host, buffers, workspace);
  answerRequests(connection, buffers, workspace);
  buffers.documents.listen(connection);
  connection.listen();
}

function followEditor(
  connection: Connection,
  host: ServerHost,
  { documents }: Buffers,
  workspace: Workspace,
): void {
  let canWatch = false;
  connection.onInitialize(({ capabilities, workspaceFolders, rootUri }) => {
    canWatch = capabilities.workspace?.didChangeWatchedFiles?.dynamicRegistration === true;
    const root = workspaceFolders?.at(0)?.uri ?? rootUri;
    if (root) host.enter(pathOf(root));
    return { capabilities: CAPABILITIES, serverInfo: { name: 'gpuc', version: host.version } };
  });
  connection.onInitialized(() => {
    if (!canWatch) return;
    // An included file may have any name.
    connection.client
      .register(DidChangeWatchedFilesNotification.type, { watchers: [{ globPattern: '**/*' }] })
      .catch((error: unknown) => connection.console.warn(messageOf(error)));
  });
  connection.onDidChangeWatchedFiles(({ changes }) => {
    for (const { uri } of changes) workspace.changed(pathOf(uri));
  });
  documents.onDidChangeContent(({ document }) => workspace.changed(pathOf(document.uri)));
  documents.onDidClose(({ document }) => workspace.changed(pathOf(document.uri)));
  documents.onDidSave(() => {
    if (!canWatch) workspace.refresh();
  });
}

function answerRequests(connection: Connection, buffers: Buffers, workspace: Workspace): void {
  /** Gives no answer if the buffer has changed since the editor asked, or a plugin fails. */
  async function answer<Result>(
    { uri }: TextDocumentIdentifier,
    token: CancellationToken,
    compute: (checked: Checked, path: string) => Result | Promise<Result>,
  ): Promise<Result | undefined> {
    const path = pathOf(uri);
    const asked = buffers.at(path)?.version;
    const isStale = (): boolean =>
      token.isCancellationRequested || buffers.at(path)?.version !== asked;
    try {
      const checked = await workspace.checkOf(path);
      const result = checked && !isStale() ? await compute(checked, path) : undefined;
      return isStale() ? undefined : result;
    } catch (error) {
      connection.console.error(messageOf(error));
      return undefined;
    }
  }

  function cursorOf({ textDocument, position }: TextDocumentPositionParams): Position {
    const { line, character } = position;
    const file = pathOf(textDocument.uri);
    const sourceLine = buffers.lineAt(file, line + 1)?.trimEnd();
    return { file, line: line + 1, column: character + 1, sourceLine };
  }

  connection.onCodeAction(({ textDocument, range, context: { only } }, token) => {
    if (only?.includes(CodeActionKind.QuickFix) === false) return [];
    return answer(textDocument, token, (checked, path) => actionsAt(checked, path, range, buffers));
  });
  connection.onHover((params, token) =>
    answer(params.textDocument, token, (checked) => hoverAt(checked, cursorOf(params))),
  );
  connection.onDefinition((params, token) =>
    answer(params.textDocument, token, ({ module }) => {
      const term = module && termAt(module, cursorOf(params));
      return term?.definitions.map(placeOf).map((place) => ({
        uri: buffers.uriOf(buffers.pathFor(place.file)),
        range: definitionRangeOf(place, term.text),
      }));
    }),
  );
  connection.languages.inlayHint.on(({ textDocument, range }, token) =>
    answer(textDocument, token, (checked, path) => hintsIn(checked, path, range)),
  );
}
