import { GpucError, type EditKind, type InsertionSite, type SourceEdits } from '@gpuc/ir';
import { mayGuardScalarWrite } from '../../isa/hazards/margins.js';
import { CodeInstruction, opcodeOf } from '../code/instruction.js';
import { sizeOf } from '../code/sizes.js';
import type { Origin } from '../expand/origin.js';
import type { CodeModule } from '../module.js';
import type { Decoded } from '../syntax/operands.js';
import { Branches } from './branches.js';
import { adjoinsChoice } from './choices.js';
import { Distances } from './distances.js';
import { keepsDistance } from './hazards.js';
import { clauseLength, clauseOver, clauseText, delayOver, delayText, isHint } from './hints.js';
import { Islands } from './islands.js';
import { LineChange, printChanges, writtenText, type AddedLine } from './line-changes.js';
import { lineObstacle, Obstacles } from './obstacles.js';
import type { Requests } from './proof/stream.js';
import type { Reach } from './proof/targets.js';
import { Sites, type Site } from './sites.js';
import { Slots } from './slots.js';
import { hasSubstitution, keepsNames, respell } from './spelling.js';

const BRANCH_OBSTACLE = 'a branch is changed by erasing it and inserting another';

/**
 * Edits a module by editing lines of its source. Each change to a line is made to all of its
 * expansions in the model, and to the clauses and delays around them.
 */
export class Editor implements SourceEdits, Requests {
  readonly replaced = new Map<CodeInstruction, Decoded>();
  private readonly changes = new Map<Origin, LineChange>();
  private readonly added = new Map<CodeInstruction, AddedLine>();
  private readonly slots: Slots;
  private readonly distances: Distances;
  private readonly obstacles: Obstacles;
  private readonly sites: Sites;
  private readonly branches: Branches;
  private readonly hasHints: boolean;
  private hasErased = false;

  constructor(
    private readonly module: CodeModule,
    { pc, labelOffsets }: Reach,
  ) {
    const changeOf = (origin: Origin): LineChange => this.changeOf(origin);
    this.slots = new Slots(module);
    this.distances = new Distances(
      module,
      this.slots,
      pc.spans,
      (at) => !lineObstacle(module, at.origin),
    );
    this.obstacles = new Obstacles(module, this.slots, this.distances, pc.unfollowed, labelOffsets);
    this.sites = new Sites(this.slots, this.obstacles, this.added, changeOf);
    this.branches = new Branches(module.program);
    this.hasHints = module.opcodes.includes('s_clause') || module.opcodes.includes('s_delay_alu');
  }

  get hasEdits(): boolean {
    return this.changes.size > 0;
  }

  insertedAt(index: number): readonly CodeInstruction[] {
    return this.slots.insertedAt(index);
  }

  obstacle(edit: EditKind, instruction: CodeInstruction): string | undefined {
    if (edit === 'insert-before') return this.sites.directlyBefore(instruction).obstacle;
    if (edit === 'insert-after') return this.sites.directlyAfter(instruction).obstacle;
    if (edit === 'replace' && instruction.flow !== 'next') return BRANCH_OBSTACLE;
    const obstacle = this.added.has(instruction)
      ? undefined
      : this.obstacles.statement(instruction);
    if (obstacle !== undefined || edit === 'replace') return obstacle;
    if (instruction.flow !== 'next' && instruction.flow !== 'branch') {
      return 'control would run on into other code';
    }
    if (this.added.has(instruction)) return undefined;
    if (mayGuardScalarWrite(instruction.opcode, this.module.program.chip)) {
      return 'on this chip a wait may be there to avoid a fault of the hardware';
    }
    return this.sites.own(instruction).obstacle;
  }

  copiesOf(instruction: CodeInstruction): readonly CodeInstruction[] {
    const copies = this.added.get(instruction)?.copies ?? this.writtenCopies(instruction);
    return copies.filter((copy) => copy.block !== undefined);
  }

  takesArgument(instruction: CodeInstruction): boolean {
    const { frame, encoded, origin, text } = instruction;
    if (frame === undefined || this.added.has(instruction)) return false;
    if (encoded !== undefined || this.replaced.has(instruction))
      return this.textOf(origin).includes('\\');
    return hasSubstitution(writtenText(origin), text);
  }

  adjoinsConditionalCode(instruction: CodeInstruction): boolean {
    return adjoinsChoice(this.module.program, instruction);
  }

  keepsNames(instruction: CodeInstruction, text: string): boolean {
    if (this.added.has(instruction)) return true;
    const written = this.textOf(instruction.origin);
    const { decoded } = this.parse(text, instruction);
    const respelled = respell(written, this.writtenCopies(instruction), text, decoded);
    return keepsNames(written, respelled, instruction.decoded);
  }

  sitesBefore(instruction: CodeInstruction): readonly InsertionSite[] {
    return this.sites.leadingTo(instruction).flatMap((site) => {
      const { place, origin, copies } = site;
      if (site.obstacle !== undefined || place?.block.function !== instruction.block.function)
        return [];
      const insert = (text: string): CodeInstruction => this.insertAt(site, text, instruction);
      const position = origin.file.positionAt(origin.head ?? origin.start);
      return [{ position, block: place.block, before: place.before, copies, insert }];
    });
  }

  insertBefore(anchor: CodeInstruction, text: string): CodeInstruction {
    return this.insertAt(this.sites.directlyBefore(anchor), text, anchor);
  }

  insertAfter(anchor: CodeInstruction, text: string): CodeInstruction {
    return this.insertAt(this.sites.directlyAfter(anchor), text, anchor);
  }

  replace(instruction: CodeInstruction, text: string): void {
    refuse(`change '${instruction.text}'`, this.obstacle('replace', instruction), instruction);
    const wanted = this.parse(text, instruction);
    if (wanted.flow !== 'next')
      refuse(`change '${instruction.text}'`, BRANCH_OBSTACLE, instruction);
    const line = this.added.get(instruction);
    const copies = line?.copies ?? this.writtenCopies(instruction);
    const { chip } = this.module.program;
    if (line === undefined && sizeOf(wanted, chip) !== sizeOf(instruction, chip)) {
      refuse(
        `change the size of '${instruction.text}'`,
        this.obstacles.unmeasured(copies),
        instruction,
      );
    }
    let modelText = text;
    if (line !== undefined) {
      Object.assign(line, { text, filler: false });
    } else {
      const written = this.textOf(instruction.origin);
      const kept = respell(written, copies, text, wanted.decoded);
      this.changeOf(instruction.origin).text = kept;
      if (copies.every((copy) => copy.text === written)) modelText = kept;
    }
    for (const copy of copies) {
      this.rewrite(copy, modelText);
      this.replaced.set(
        copy,
        copy === instruction ? wanted.decoded : this.parse(text, copy).decoded,
      );
    }
  }

  erase(instruction: CodeInstruction): void {
    refuse(`erase '${instruction.text}'`, this.obstacle('erase', instruction), instruction);
    const { chip } = this.module.program;
    // Until something written is gone, all that was inserted is distance to spare.
    this.hasErased ||= !this.added.has(instruction);
    const copies = this.copiesOf(instruction);
    if (this.hasErased && copies.some((copy) => keepsDistance(copy, chip))) {
      this.write(this.sites.own(instruction), 's_nop 0', instruction).line.filler = true;
    } else if (this.hasHints) {
      for (const copy of copies) this.closeGap(copy);
    }
    this.remove(instruction);
  }

  erasePadding(instruction: CodeInstruction): void {
    refuse(`erase '${instruction.text}'`, this.obstacle('erase', instruction), instruction);
    this.hasErased = true;
    if (this.hasHints) for (const copy of this.copiesOf(instruction)) this.closeGap(copy);
    this.remove(instruction);
  }

  labelBefore(instruction: CodeInstruction): string {
    const existing = this.branches.labelAt(instruction);
    if (existing !== undefined) return existing;
    const site = this.sites.directlyBefore(instruction);
    const repeated = site.copies > 1 ? 'its line is expanded more than once' : undefined;
    refuse(`put a label at '${instruction.text}'`, site.obstacle ?? repeated, instruction);
    const name = this.branches.newLabelAt(instruction);
    site.addLine(`${name}:`);
    return name;
  }

  print(): string {
    const { module, changes } = this;
    if (changes.size === 0) return module.source.text;
    const textOf = (origin: Origin): string => this.textOf(origin);
    const islands = new Islands(module, this.slots, this.branches, this.added.size);
    for (;;) {
      const { texts, layout } = this.distances.settle(textOf, (index) => islands.insertedAt(index));
      if (islands.extend(layout)) continue;
      return printChanges(module.source, changes, islands.redirect(texts, textOf), islands.lines);
    }
  }

  private insertAt(chosen: Site, text: string, anchor: CodeInstruction): CodeInstruction {
    refuse(`insert '${text}' there`, chosen.obstacle, anchor);
    let site = chosen;
    // A hint speaks of the instruction right behind it, so new code goes ahead of both.
    for (let hint = site.previous; this.hasHints && isHint(hint); hint = site.previous) {
      const earlier = this.sites.directlyBefore(hint);
      if (earlier.obstacle !== undefined || earlier.copies !== site.copies) break;
      site = earlier;
    }
    const { line, instruction } = this.write(site, text, anchor);
    const filler = [instruction.previous, instruction.next].find((near) => {
      const other = near && this.added.get(near);
      return other?.filler === true && line.copies.length === 1 && other.copies.length === 1;
    });
    if (filler !== undefined) this.remove(filler);
    if (this.hasHints) for (const copy of this.copiesOf(instruction)) this.openGap(copy, !filler);
    if (instruction.flow !== 'next') for (const copy of line.copies) this.branches.connect(copy);
    return instruction;
  }

  private write(
    site: Site,
    text: string,
    anchor: CodeInstruction,
  ): { line: AddedLine; instruction: CodeInstruction } {
    const parsed = this.parse(text, anchor);
    if (parsed.flow !== 'next')
      refuse(`insert '${text}'`, this.branches.obstacle(parsed, site.copies), anchor);
    const line = site.addLine(text);
    site.fill((isOwn, near) => {
      const copy = isOwn ? parsed : this.parse(text, near ?? anchor);
      line.copies.push(copy);
      this.added.set(copy, line);
      return copy;
    });
    return { line, instruction: parsed };
  }

  /** Mends the clause and the delay that a new instruction stands inside. */
  private openGap(inserted: CodeInstruction, longer: boolean): void {
    const delay = longer ? delayOver(inserted.previous) : undefined;
    if (delay !== undefined && delay.passed > 0) this.adjustDelay(delay.hint, 1);
    const clause = clauseOver(inserted.previous);
    if (clause === undefined) return;
    const { hint, passed } = clause;
    const rest = clauseLength(hint) - passed;
    const tail =
      rest > 1 && this.copiesOf(inserted).length === 1 ? clauseText(hint, rest) : undefined;
    this.shortenClause(hint, passed);
    if (tail === undefined || inserted.flow !== 'next') return;
    const second = this.write(this.sites.directlyAfter(inserted), tail, inserted).instruction;
    this.openGap(second, true);
  }

  /** Mends the clause and the delay that an instruction is about to leave. */
  private closeGap(leaving: CodeInstruction): void {
    const delay = delayOver(leaving.previous);
    if (delay !== undefined) this.adjustDelay(delay.hint, -1);
    const clause = clauseOver(leaving.previous);
    if (clause !== undefined) this.shortenClause(clause.hint, clauseLength(clause.hint) - 1);
  }

  private shortenClause(clause: CodeInstruction, length: number): void {
    const shortest = this.copiesOf(clause).reduce(
      (n, copy) => Math.min(n, clauseLength(copy)),
      length,
    );
    if (shortest > 1) this.replace(clause, clauseText(clause, shortest));
    else if (this.obstacle('erase', clause) === undefined) this.erase(clause);
    else this.replace(clause, 's_nop 0');
  }

  /** A delay only affects speed, so one that can't be changed for this place alone is left. */
  private adjustDelay(delay: CodeInstruction, change: number): void {
    if (this.copiesOf(delay).length > 1 || this.obstacle('replace', delay) !== undefined) return;
    this.replace(delay, delayText(delay, change));
  }

  private remove(instruction: CodeInstruction): void {
    const line = this.added.get(instruction);
    if (line === undefined) this.changeOf(instruction.origin).text = '';
    else line.list.splice(line.list.indexOf(line), 1);
    for (const copy of line?.copies ?? this.writtenCopies(instruction)) {
      copy.erased = true;
      if (line !== undefined) this.slots.remove(copy);
      if (copy.block === undefined) continue;
      copy.block.unlink(copy);
      if (copy.flow === 'branch') copy.block.targets = [];
      copy.block.function.changed(copy.flow === 'branch');
    }
  }

  private rewrite(instruction: CodeInstruction, text: string): void {
    const { chip } = this.module.program;
    const { growth } = this.distances;
    const size = sizeOf(instruction, chip);
    instruction.rewrite(text);
    instruction.encoded = undefined;
    const grown = (sizeOf(instruction, chip) ?? NaN) - (size ?? NaN);
    if (grown !== 0) growth.set(instruction, (growth.get(instruction) ?? 0) + grown);
    instruction.block?.function.changed(false);
  }

  private parse(text: string, { origin, frame, time }: CodeInstruction): CodeInstruction {
    if (!/^[a-z][^\n;]*$/i.test(text)) throw new Error(`'${text}' is not one instruction`);
    const instruction = CodeInstruction.from(
      this.module.program,
      opcodeOf(text),
      text,
      origin,
      frame,
      time,
    );
    void instruction.decoded;
    return instruction;
  }

  private writtenCopies(instruction: CodeInstruction): CodeInstruction[] {
    const { slots } = this;
    return slots
      .occurrencesOf(instruction)
      .flatMap((one) => ('opcode' in one ? slots.withTwins(one) : []));
  }

  private textOf(origin: Origin): string {
    return this.changes.get(origin)?.text ?? writtenText(origin);
  }

  private changeOf(origin: Origin): LineChange {
    const change = this.changes.get(origin) ?? new LineChange();
    this.changes.set(origin, change);
    return change;
  }
}

function refuse(action: string, obstacle: string | undefined, at: CodeInstruction): void {
  if (obstacle !== undefined)
    throw new GpucError('edit', `can't ${action}: ${obstacle}`, at.location);
}
