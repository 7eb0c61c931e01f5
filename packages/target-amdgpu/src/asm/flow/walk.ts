import { opcodeInfo } from '../../isa/opcodes/index.js';
import { isCodeEnd } from '../code/data.js';
import type { CodeInstruction } from '../code/instruction.js';
import type { Label, Program } from '../code/program.js';
import { addsCarry, AddressTracker, isGetPc, scalarRegister } from './addresses.js';
import { directTarget } from './direct-targets.js';
import { doubtAboutStop, stopsBefore } from './function-ends.js';
import { clearsScc } from './jumps.js';
import { joinRegisters, NOTHING_KNOWN, type Registers, type Tracked } from './tracked.js';

/** The register in which LLVM's calling convention passes the return address. */
export const LINK_REGISTER = 30;
export const UNKNOWN_TARGET = "can't follow this jump: its target is not known on every path";
const FIRST_PRESERVED_REGISTER = 32;
const STEPS_PER_ITEM = 200;
/** How many values of a register that is added to addresses are kept apart. */
const MAX_LAYERS = 8;
const PADDING: ReadonlySet<string> = new Set(['s_nop', 's_code_end', 'v_illegal']);

enum Reach {
  None,
  /** From the start of a section, an exported label or a call. */
  Live,
  /** Only from code that nothing in the file leads to. */
  Stray,
}

/** Finds the code that control can reach, and where each branch, jump and call may go. */
export class FlowWalk {
  /** By item index. */
  readonly reach: Uint8Array;
  /** By item index: whether a branch or jump may go there. */
  readonly isTarget: Uint8Array;
  readonly targets = new Map<CodeInstruction, CodeInstruction[]>();
  /** Where control comes in from outside. */
  readonly roots = new Set<CodeInstruction>();
  readonly called = new Set<CodeInstruction>();
  /** The starts of functions that some call leaves its return address for in another register than LLVM's. */
  readonly calledWithOwnLink = new Set<CodeInstruction>();
  /** Instructions after which the next one does not run, although their opcode would allow it. */
  readonly deadEnds = new Set<CodeInstruction>();
  /** Jumps through a register that, on some path, holds no known address. */
  readonly open = new Set<CodeInstruction>();
  /** Calls of local subroutines, with the register that each leaves the return address in. */
  readonly localCalls = new Map<CodeInstruction, number>();
  readonly tracker: AddressTracker;
  /** By item index; then again for each of `layers`. */
  private states: (Registers | undefined)[];
  private readonly layers: number[] = [];
  private readonly pending: number[] = [];
  private readonly lastJumps = new Map<CodeInstruction, Registers>();
  /** The targets of each jump that has several. */
  private readonly targetSets = new Map<CodeInstruction, Set<CodeInstruction>>();
  private readonly startsTracking: boolean[];
  private mode = Reach.Live;
  private budget: number;

  constructor(private readonly program: Program) {
    const { items, opcodes } = program;
    this.reach = new Uint8Array(items.length);
    this.states = new Array<undefined>(items.length).fill(undefined);
    this.isTarget = new Uint8Array(items.length);
    this.tracker = new AddressTracker(program);
    // The low half's sum may be past following, but an edit must still keep the high half's addend.
    const hasAddends = program.readOnly === undefined && opcodes.some(isGetPc);
    this.startsTracking = opcodes.map((name) => isGetPc(name) || (hasAddends && addsCarry(name)));
    this.budget = items.length * STEPS_PER_ITEM;
  }

  run(): this {
    const { items, labels, declarations } = this.program;
    const exported = [...declarations.keys()]
      .flatMap((name) => labels.get(name) ?? [])
      .filter((label) => label.index >= 0 && this.isExported(label))
      .sort((a, b) => a.time - b.time);
    for (const { index } of exported) this.addRoot(index);
    // Code ahead of an exported label may be a subroutine, which its callers should reach first.
    const first = items.findIndex(({ kind }) => kind === 'instruction' || kind === 'data');
    if (exported.length === 0) this.addRoot(Math.max(first, 0));
    this.drain();
    if (this.open.size > 0 && this.tracker.variable >= 0) this.retryByValue();
    this.mode = Reach.Stray;
    for (let index = this.reach.indexOf(0); index >= 0; index = this.reach.indexOf(0, index + 1)) {
      const item = items[index];
      if (item.kind !== 'instruction' || this.isPadding(item)) continue;
      this.addRoot(index);
      this.drain();
    }
    // Some targets without the others would suggest paths that no run takes.
    for (const jump of this.open) {
      for (const target of this.targets.get(jump) ?? []) this.roots.add(target);
      this.targetSets.delete(jump);
      if (this.targets.delete(jump)) jump.problem = UNKNOWN_TARGET;
    }
    // The module keeps the walk, but has no more use for these.
    this.states = [];
    return this;
  }

  isLive({ index }: CodeInstruction): boolean {
    return this.reach[index] === (Reach.Live as number);
  }

  goesTo(jump: CodeInstruction, target: CodeInstruction): boolean {
    return this.targetSets.get(jump)?.has(target) ?? this.targets.get(jump)?.[0] === target;
  }

  private isExported({ name }: Label): boolean {
    return this.program.isExported(name);
  }

  /** A kernel is taken to start with nothing in flight, so a way into it from here is no call. */
  private isCallable(label: Label): boolean {
    return this.isExported(label) && this.program.declarations.get(label.name)?.kernel !== true;
  }

  private isPadding({ opcode, index, encoded }: CodeInstruction): boolean {
    if (!PADDING.has(opcode) && !opcode.startsWith('.')) return false;
    if (opcode === 's_code_end' || (encoded?.bytesBefore ?? 0) > 0) return true;
    const previous = this.program.items[index - 1];
    if (previous === undefined || previous.kind === 'end') return false;
    return this.program.labelsBefore(index).every(({ name }) => name.startsWith('.L'));
  }

  private addRoot(index: number): CodeInstruction | undefined {
    const first = this.program.codeFrom(index);
    if (first.kind !== 'instruction') return undefined;
    this.roots.add(first);
    this.arrive(first.index, NOTHING_KNOWN);
    return first;
  }

  /** A register was added to an address. Paths are now kept apart by its value, which may settle the sum. */
  private retryByValue(): void {
    const { length } = this.program.items;
    this.tracker.selector = this.tracker.variable;
    this.states = new Array<undefined>(length * (MAX_LAYERS + 1)).fill(undefined);
    this.open.clear();
    for (const { index } of this.roots) this.arrive(index, NOTHING_KNOWN);
    this.drain();
  }

  private drain(): void {
    const { length } = this.program.items;
    for (let slot = this.pending.pop(); slot !== undefined; slot = this.pending.pop()) {
      this.walk(slot % length, this.states[slot] ?? NOTHING_KNOWN);
    }
  }

  private slotOf(index: number, known: Registers): number {
    const { layers } = this;
    const selected = known.get(this.tracker.selector);
    if (selected?.kind !== 'constant') return index;
    if (!layers.includes(selected.value) && layers.length < MAX_LAYERS) layers.push(selected.value);
    return index + this.program.items.length * (layers.indexOf(selected.value) + 1);
  }

  private arrive(index: number, known: Registers): void {
    const slot = this.tracker.selector < 0 ? index : this.slotOf(index, known);
    const current = this.states[slot];
    // Dead code that falls into live code must not spoil what is known there.
    const lenient = this.mode === Reach.Stray && this.reach[index] === (Reach.Live as number);
    const joined = current === undefined ? known : joinRegisters(current, known, lenient);
    if (joined === current) return;
    this.states[slot] = this.budget > 0 ? joined : NOTHING_KNOWN;
    this.pending.push(slot);
  }

  private walk(start: number, entry: Registers): void {
    const { reach, states, startsTracking } = this;
    const { items } = this.program;
    const tracksAll = this.tracker.selector >= 0 && this.budget > 0;
    let known = entry;
    let last: CodeInstruction | undefined;
    for (let index = start; ; index++) {
      const item = items[index];
      if (item.kind !== 'instruction') {
        if (item.kind === 'padding') continue;
        if (item.kind === 'label' && !stopsBefore(this.program, item, last)) continue;
        if (last === undefined) return;
        this.deadEnds.add(last);
        if (item.kind === 'label') last.problem ??= doubtAboutStop(this.program, item, last);
        if (item.kind === 'data' && !isCodeEnd(item)) last.problem ??= 'control runs on into data';
        return;
      }
      if (states[index] !== undefined && index !== start) return this.arrive(index, known);
      if (reach[index] === 0) reach[index] = this.mode;
      last = item;
      if (item.flow !== 'next') {
        const after = this.transfer(item, known);
        if (after === undefined) return;
        known = after;
        // A stop after each branch keeps a long run of them from being walked once for each.
        const next = items[index + 1];
        if (next.kind === 'instruction') return this.arrive(next.index, known);
      } else if (known !== NOTHING_KNOWN || startsTracking[item.opcodeId] || tracksAll) {
        this.budget--;
        known = this.tracker.step(item, known);
      }
    }
  }

  /** Sends control to the instruction's targets; returns what is known if it also goes on. */
  private transfer(at: CodeInstruction, known: Registers): Registers | undefined {
    const flow = this.program.flows[at.opcodeId];
    if (flow === 'branch' || flow === 'jump') {
      this.goTo(at, directTarget(this.program, this.tracker, at), known);
      return flow === 'branch' ? known : undefined;
    }
    if (flow === 'call') return this.call(at, known);
    if (flow === 'indirect') this.jump(at, known);
    return undefined;
  }

  private goTo(at: CodeInstruction, place: number | string, known: Registers): void {
    const index = isInsideItem(place) ? 'it leads into the middle of an instruction' : place;
    const target = typeof index === 'number' ? this.program.codeFrom(index) : undefined;
    if (target?.kind === 'instruction') {
      const targets = this.targets.get(at);
      if (targets === undefined) this.targets.set(at, [target]);
      else if (!this.goesTo(at, target)) {
        this.targetSets.set(at, (this.targetSets.get(at) ?? new Set(targets)).add(target));
        targets.push(target);
      }
      this.isTarget[target.index] = 1;
      this.arrive(target.index, known);
    } else if (target?.kind !== 'end') {
      at.problem = `can't follow this jump: ${target === undefined ? index : 'it leads into data'}`;
    }
  }

  private jump(at: CodeInstruction, known: Registers): void {
    const register = scalarRegister(at.operands[0]);
    const value =
      at.opcode === 's_add_pc_i64' ? this.tracker.relativeTo(at, known) : known.get(register);
    const label = value?.kind === 'symbol' ? this.program.labels.get(value.name) : undefined;
    if (label !== undefined && label.index >= 0 && !this.isCallable(label)) {
      this.jumpTo(at, [label.index], known);
    } else if (value?.kind === 'symbol') {
      at.flow = 'return';
      this.callOutside(at, value, LINK_REGISTER);
    } else if (value?.kind === 'addresses') {
      const after = new Map(known);
      // A return address is used up, and would otherwise flow from each caller to every other.
      if (value.link) after.delete(register);
      this.jumpTo(at, value.indices, after.size === 0 ? NOTHING_KNOWN : after);
    } else if (this.reach[at.index] === (this.mode as number)) {
      this.open.add(at);
    }
  }

  private jumpTo(at: CodeInstruction, indices: Iterable<number>, known: Registers): void {
    const last = this.tracker.selector < 0 ? this.lastJumps.get(at) : undefined;
    const joined = last === undefined ? known : joinRegisters(last, known, false);
    this.lastJumps.set(at, joined);
    at.flow = 'jump';
    const isAsBefore = joined === last;
    const passesBranches = this.clearsScc(at);
    for (const address of indices) {
      const index = passesBranches ? this.pastUntakenBranch(address) : address;
      const item = this.program.items[Math.floor(index)];
      if (
        isInsideItem(index) ||
        item.kind !== 'instruction' ||
        !isAsBefore ||
        !this.goesTo(at, item)
      )
        this.goTo(at, index, joined);
    }
  }

  private clearsScc(jump: CodeInstruction): boolean {
    const [high, low] = [1, 2].map((back) => this.program.items[jump.index - back]);
    if (jump.index < 2 || high.kind !== 'instruction' || low.kind !== 'instruction') return false;
    // A numeric branch needs no label to come in between them.
    if (this.isTarget[high.index] === 1 || this.isTarget[jump.index] === 1) return false;
    return clearsScc(jump, high, low);
  }

  /** Code may return to the very branch that left, and count on a clear SCC to get past it. */
  private pastUntakenBranch(index: number): number {
    if (isInsideItem(index)) return index;
    const first = this.program.codeFrom(index);
    return first.kind === 'instruction' && first.opcode === 's_cbranch_scc1'
      ? first.index + 1
      : index;
  }

  private call(at: CodeInstruction, known: Registers): Registers | undefined {
    const link = scalarRegister(at.operands[0]);
    let value =
      opcodeInfo(at.opcode).scalar?.verb === 'call'
        ? this.directCallee(at)
        : known.get(scalarRegister(at.operands[1]));
    if (value?.kind === 'symbol' && this.isSubroutine(value.name, link))
      value = { kind: 'addresses', indices: new Set(this.indicesOf(value)), link: false };
    if (value?.kind === 'addresses' && !this.followsConvention(value.indices, link)) {
      const returns = { kind: 'addresses', indices: new Set([at.index + 1]), link: true } as const;
      this.localCalls.set(at, link);
      const entry = new Map(known).set(link, returns);
      entry.delete(link + 1);
      this.jumpTo(at, value.indices, entry);
      return undefined;
    }
    if (value?.kind === 'addresses' || value?.kind === 'symbol') {
      this.callOutside(at, value, link);
    } else if (this.localCalls.has(at) && this.reach[at.index] !== (this.mode as number)) {
      return undefined;
    } else if (link !== LINK_REGISTER || this.localCalls.has(at)) {
      at.flow = 'call';
      at.problem ??= "can't follow this call: its target is not known on every path";
    }
    const kept = [...known].filter(([at]) => at >= FIRST_PRESERVED_REGISTER && at !== link);
    return kept.length === 0 ? NOTHING_KNOWN : new Map(kept);
  }

  /** Whether a call through a relocation leads to code that need not keep the calling convention. */
  private isSubroutine(name: string, link: number): boolean {
    const label = this.program.labels.get(name);
    if (label === undefined || label.index < 0 || this.isCallable(label)) return false;
    return link !== LINK_REGISTER || this.isExported(label) || name.startsWith('.L');
  }

  private directCallee(at: CodeInstruction): Tracked | undefined {
    const named = at.operands.at(-1);
    const outside = named?.kind === 'symbol' && !this.program.labelAt(named.name, at.time);
    if (outside && this.program.declarations.has(named.name))
      return { kind: 'symbol', name: named.name };
    const index = directTarget(this.program, this.tracker, at);
    if (typeof index === 'number')
      return { kind: 'addresses', indices: new Set([index]), link: false };
    at.problem = `can't follow this call: ${index}`;
    return undefined;
  }

  /** Whether the callees are functions of their own, rather than subroutines of the caller. */
  private followsConvention(indices: Iterable<number>, link: number): boolean {
    const { program } = this;
    if ([...indices].some(isInsideItem)) return false;
    if (program.lacksSymbols && link === LINK_REGISTER) return true;
    return [...indices].every((index) =>
      program.labelsBefore(program.codeFrom(index).index).some((label) => this.isCallable(label)),
    );
  }

  private callOutside(at: CodeInstruction, value: Tracked, link: number): void {
    if (value.kind === 'symbol') at.callee = value.name;
    for (const index of this.indicesOf(value)) {
      const label = this.program.labelsBefore(this.program.codeFrom(index).index).at(-1);
      // In an object that is not linked yet, the address of a callee is still blank.
      if (label === undefined) continue;
      at.callee ??= label.name;
      const first = this.addRoot(index);
      if (first === undefined) continue;
      this.called.add(first);
      if (link !== LINK_REGISTER) this.calledWithOwnLink.add(first);
    }
  }

  private indicesOf(value: Tracked): Iterable<number> {
    if (value.kind === 'addresses') return value.indices;
    const index = value.kind === 'symbol' ? (this.program.labels.get(value.name)?.index ?? -1) : -1;
    return index < 0 ? [] : [index];
  }
}

function isInsideItem(place: number | string): boolean {
  return typeof place === 'number' && place % 1 !== 0;
}
