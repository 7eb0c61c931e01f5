import type {
  MemorySpace,
  MergeCandidate,
  MergeClass,
  MergeForm,
  MirInstruction,
  MirOperand,
} from '@gpuc/ir';
import type { OpcodeInfo } from '../../isa/opcodes/index.js';
import type { Merging, Shape, ShapedAccess } from './shape.js';

const PRIVATE = 5;
/** No encoding holds more, and far beyond it a sum would be rounded. */
const MAX_OFFSET = 2 ** 32;
const USUAL_IMPLICIT = ['exec', 'm0', 'flat_scr'];
const POINTER_ADDRESSING = ['ds', 'flat', 'S_LOAD'];

/** Undefined if the operands are not what the opcode calls for, or the address may change. */
export function shapedAccess(
  instruction: MirInstruction,
  info: OpcodeInfo,
  shape: Shape,
): ShapedAccess | undefined {
  const { operands } = instruction;
  const sources = operands.filter(isSource);
  const offsetIndex = shape.offsetIndex < 0 ? sources.findIndex(isImmediate) : shape.offsetIndex;
  const values: number[] = [];
  for (let at = offsetIndex; sources[at]?.kind === 'immediate'; at++)
    values.push(sources[at].value);
  if (values.length <= shape.settingCount || operands[0].isDef !== info.loads) return undefined;
  if (Math.abs(values[0]) > MAX_OFFSET) return undefined;
  const address = addressOf(shape, sources, shape.addressCount ?? offsetIndex);
  if (address === undefined) return undefined;

  const data = info.loads ? operands[0] : sources[shape.dataIndex];
  const {
    offset,
    size,
    settings = values.slice(1).join(),
    objection,
    isOpaque,
  } = shape.read(values);
  const spaces: readonly MemorySpace[] = info.unit === 'ds' && isOpaque ? ['region'] : info.spaces;
  const { merging } = shape;
  return {
    instruction,
    loads: info.loads,
    stores: info.stores,
    spaces,
    address,
    offset,
    size,
    isExact: !isOpaque,
    hasPointer: !isOpaque && POINTER_ADDRESSING.includes(shape.addressing),
    candidate: merging && new Candidate(merging, settings, objection, instruction, data),
    shape,
    sources,
    data,
  };
}

function isSource(operand: MirOperand): boolean {
  return !operand.isImplicit && !operand.isDef;
}

function isImmediate(operand: MirOperand): boolean {
  return operand.kind === 'immediate';
}

function addressOf(
  shape: Shape,
  sources: readonly MirOperand[],
  count: number,
): string | undefined {
  // Flat loads list a scalar and a vector address in the opposite order to stores.
  const isReversed = shape.addressing === 'flat' && shape.dataIndex < 0;
  let address = shape.addressing;
  for (let index = 0; index < count; index++) {
    if (index === shape.dataIndex) continue;
    const { kind, name, subregister = '' } = sources[isReversed ? count - 1 - index : index];
    if (kind === 'virtual') address += ` %${name}.${subregister}`;
    else if (kind === 'immediate' || name === 'sgpr_null') address += ` ${name}`;
    else return undefined;
  }
  return address;
}

/** Decodes the memory operands only if someone asks for its objection. */
class Candidate implements MergeCandidate {
  readonly class: MergeClass;
  readonly form: MergeForm;

  constructor(
    private readonly merging: Merging,
    readonly settings: string,
    private readonly ownObjection: string | undefined,
    private readonly instruction: MirInstruction,
    private readonly data: MirOperand,
  ) {
    this.class = merging.class;
    this.form = merging.form;
  }

  get objection(): string | undefined {
    if (this.ownObjection !== undefined) return this.ownObjection;
    const { data } = this;
    const { operands, memoryOperands, attachments } = this.instruction;
    if (data.kind !== 'virtual' || (data.isDef && data.subregister !== undefined)) {
      return 'its data is not in a virtual register of its own';
    }
    if (memoryOperands.length !== 1) return 'it does not have exactly one memory operand';
    const { alignment = 1 } = this.merging;
    if ((memoryOperands[0].alignment ?? 1) < alignment) {
      return `this chip pairs only accesses that are aligned to ${alignment} bytes`;
    }
    if (this.class.endsWith('buffer') && memoryOperands[0].addressSpace === PRIVATE) {
      return 'scratch memory is swizzled';
    }
    const isPlain =
      operands.every((operand) => operand === data || isUsual(operand)) &&
      attachments.every((attachment) => attachment.startsWith('debug-location'));
    return isPlain ? undefined : 'it has extra operands';
  }
}

function isUsual({ isDef, isImplicit, kind, name }: MirOperand): boolean {
  return !isDef && (!isImplicit || (kind === 'physical' && USUAL_IMPLICIT.includes(name)));
}
