import { wholeFile, type LoweringRequest } from '@gpuc/ir';
import { findLlvmTool, type LlvmTool, type LlvmToolName } from './find-tool.js';
import { runLlvmTool, type ToolOutput } from './run-tool.js';

/** Runs LLVM's tools for one input file, and passes each of their warnings on once. */
export class ToolRunner {
  private readonly tools = new Map<LlvmToolName, LlvmTool>();
  private readonly warnings = new Set<string>();
  private readonly stopper = new AbortController();
  private readonly signal: AbortSignal;

  constructor(private readonly request: LoweringRequest) {
    this.signal = AbortSignal.any([this.stopper.signal, request.signal ?? this.stopper.signal]);
  }

  /** Throws a `GpucError` that says what to install if the tool is missing. */
  find(name: LlvmToolName): LlvmTool {
    const purpose = name === 'llc' ? 'lowering to machine code' : 'writing an object file';
    const tool = this.tools.get(name) ?? findLlvmTool(name, purpose, this.request.options);
    this.tools.set(name, tool);
    return tool;
  }

  /** Input and output go through pipes, so there are no temporary files to remove. */
  async run(name: LlvmToolName, args: string[], input: string, file: string): Promise<ToolOutput> {
    const run = { args: [...args, '-', '-o', '-'], input, file };
    const output = await runLlvmTool(this.find(name), run, this.signal);
    for (const [, text] of output.stderr.matchAll(/^.*?warning: (?:<unknown>:0:0: )?(.*)/gm)) {
      this.warn(`${name}: ${text}`, file);
    }
    return output;
  }

  warn(message: string, file: string): void {
    if (this.warnings.has(message)) return;
    this.warnings.add(message);
    this.request.report({ severity: 'warning', rule: 'llvm', message, location: wholeFile(file) });
  }

  /** Kills whatever is still running. */
  stop(): void {
    this.stopper.abort();
  }
}
