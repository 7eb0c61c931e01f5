import {
  repairOf,
  type Diagnostic,
  type PipelineRequest,
  type PipelineResult,
  type TextEdit,
} from '@gpuc/ir';
import { identityOfFinding } from '../baseline/identity.js';
import type { ConfiguredFile } from '../config/settings.js';

/** Each repair is a run over the whole file, so a file gets as many as these limits allow. */
const MAX_FIXES = 100;
const INSTRUCTION_BUDGET = 500_000;

/** A diagnostic, with the edits that mend it if they were asked for and found. */
export type Finding = Diagnostic & { readonly fix?: readonly TextEdit[] };

export async function withFixes(
  { diagnostics, module, encoding }: PipelineResult,
  request: PipelineRequest,
  file: ConfiguredFile,
): Promise<readonly Finding[]> {
  if (module === undefined || encoding === undefined) return diagnostics;
  const size = module.functions.reduce((sum, func) => sum + func.instructionIdLimit, 1);
  let left = Math.min(MAX_FIXES, Math.ceil(INSTRUCTION_BUDGET / size));
  const known = new Set(file.knownFingerprints);
  const findings: Finding[] = [];
  for (const finding of diagnostics) {
    const isWanted = left > 0 && !finding.incomplete && finding.severity !== 'note';
    const isNew = isWanted && !known.has(identityOfFinding(finding, file).fingerprint);
    if (isNew) left--;
    findings.push(isNew ? { ...finding, fix: await repairOf(request, finding) } : finding);
  }
  return findings;
}
