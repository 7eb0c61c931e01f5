import {
  GpucError,
  isGpucError,
  messageOf,
  wholeFile,
  type Diagnostic,
  type Location,
} from '@gpuc/ir';

/** The diagnostic for anything thrown. A stack trace is shown only under GPUC_DEBUG. */
export function diagnosticOf(error: unknown, location?: Location): Diagnostic {
  if (isGpucError(error)) return withStack(error.diagnostic, error.cause);
  const message = `internal error: ${messageOf(error)}`;
  const hint = { message: 'this is a fault in gpuc or a plugin; GPUC_DEBUG=1 shows where' };
  const notes = process.env.GPUC_DEBUG ? [] : [hint];
  return withStack({ severity: 'error', rule: 'internal', message, location, notes }, error);
}

export function usageError(message: string): GpucError {
  return new GpucError('usage', message);
}

export function withStack(diagnostic: Diagnostic, cause: unknown): Diagnostic {
  if (!process.env.GPUC_DEBUG || !(cause instanceof Error)) return diagnostic;
  return { ...diagnostic, notes: [...(diagnostic.notes ?? []), { message: cause.stack ?? '' }] };
}

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** Words a failure of the file system, such as "can't read it: no such file or directory". */
export function fileError(action: 'read' | 'write', path: string, error: unknown): GpucError {
  if (isGpucError(error)) return error;
  const reason = /^E[A-Z]+: ([^,]+)/.exec(messageOf(error))?.[1] ?? messageOf(error);
  const rule = action === 'read' ? 'input' : 'output';
  return new GpucError(rule, `can't ${action} it: ${reason}`, wholeFile(path));
}
