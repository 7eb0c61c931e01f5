import { pathToFileURL } from 'node:url';
import { messageOf } from '@gpuc/ir';
import { errorCode } from '../failure.js';
import { importModule, loadAsScript } from '../launch/loader.js';
import { fieldsOf } from './packages.js';

/**
 * A module hook: a gpuc package that an importer can't find is taken from the CLI's own. The files
 * that a retried one imports are retried too.
 */
const LEND_PACKAGES = `
  export const resolve = (specifier, context, next) =>
    next(
      context.parentURL?.endsWith('?retry') && specifier.startsWith('.')
        ? specifier + '?retry'
        : specifier,
      context,
    ).catch((error) => {
      if (!specifier.startsWith('@gpuc/')) throw error;
      return next(specifier, { ...context, parentURL: ${JSON.stringify(pathToFileURL(import.meta.filename).href)} });
    });`;

export async function importBuiltIn(path: string): Promise<unknown> {
  return defaultExport(loadAsScript(path)) ?? (await importPlugin(path));
}

/** A plugin's default export. A lone file with no node_modules may still import gpuc's packages. */
export async function importPlugin(path: string): Promise<unknown> {
  const url = pathToFileURL(path).href;
  try {
    return defaultExport(await importModule(url));
  } catch (error) {
    if (errorCode(error) !== 'ERR_MODULE_NOT_FOUND' || !messageOf(error).includes("'@gpuc/")) {
      throw error;
    }
    // Hooks cost a thread, so they are a last resort. The query gets past the cached failure.
    const { register } = process.getBuiltinModule('node:module');
    register(`data:text/javascript,${encodeURIComponent(LEND_PACKAGES)}`);
    return defaultExport(await importModule(`${url}?retry`));
  }
}

/** TypeScript compiled to CommonJS wraps its default export once more. */
function defaultExport(namespace: unknown): unknown {
  const exported = fieldsOf(namespace).default;
  return fieldsOf(exported).__esModule === true ? fieldsOf(exported).default : exported;
}
