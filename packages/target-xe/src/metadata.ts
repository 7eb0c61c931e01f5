import {
  integerOf,
  isMetadataNode,
  type LlvmFunction,
  type LlvmMetadata,
  type LlvmMetadataNode,
  type LlvmModule,
} from '@gpuc/ir';

/** What an argument that IGC added to a function holds. */
export type AddedArgument =
  | { readonly kind: 'local-id'; readonly dimension: number }
  | { readonly kind: 'per-lane'; readonly what: string }
  | { readonly kind: 'uniform' };

/** What IGC's metadata says of a function. */
export interface FunctionFacts {
  readonly isListed: boolean;
  readonly isEntry: boolean;
  /** The last arguments: the implicit ones, then those pushed by the driver. */
  readonly addedArguments: readonly AddedArgument[];
  readonly groupSize: readonly (number | undefined)[];
  /** Whether work-items fill threads along X, then Y, then Z. */
  readonly walksInOrder: boolean;
  readonly subGroupSize: number | undefined;
}

const ENTRY_FUNCTION = 0;
const LOCAL_ID_X = 8;
const STACK_ID = 53;
/** Releases that list implicit arguments in `!igc.functions` number them otherwise. */
const OLD_LOCAL_ID_X = 7;
/** The last of IGC's levels of dependence that are uniform within a thread. */
const UNIFORM_THREAD = 2;

type Node = LlvmMetadataNode | undefined;

/** IGC writes a record as a tuple of its name and its fields, which are records too. */
function fields(record: Node): LlvmMetadataNode[] {
  return record?.operands.filter(isMetadataNode) ?? [];
}

function field(record: Node, name: string): Node {
  return fields(record).find(({ operands }) => operands[0] === name);
}

function numberField(record: Node, name: string): number | undefined {
  return integerOf(field(record, name)?.operands[1]);
}

function dimensions(record: Node): (number | undefined)[] {
  return ['dim0', 'dim1', 'dim2'].map((name) => numberField(record, name));
}

/** Reads `!igc.functions` and `!IGCMetadata`. */
export class IgcMetadata {
  private readonly listings = new Map<LlvmMetadata, Node>();
  private readonly records = new Map<LlvmMetadata, Node>();
  private readonly pushed: readonly AddedArgument[];

  constructor(module: LlvmModule) {
    for (const listing of module.namedMetadata('igc.functions')) {
      this.listings.set(listing.operands[0], fields(listing)[0]);
    }
    const root = module.namedMetadata('IGCMetadata').at(0);
    // Each function's `FuncMDMap[i]` comes just before its `FuncMDValue[i]`.
    const map = fields(field(root, 'FuncMD'));
    for (let at = 0; at + 1 < map.length; at += 2)
      this.records.set(map[at].operands[1], map[at + 1]);
    this.pushed = fields(field(field(root, 'pushInfo'), 'pushAnalysisWIInfos')).map(pushedArgument);
  }

  factsOf({ global }: LlvmFunction): FunctionFacts {
    const listing = this.listings.get(global);
    const record = this.records.get(global);
    const isEntry = numberField(listing, 'function_type') === ENTRY_FUNCTION;
    const oldSize = field(listing, 'thread_group_size')?.operands.slice(1).map(integerOf);
    return {
      isListed: this.listings.has(global),
      isEntry,
      addedArguments: [...implicitArguments(listing, record), ...(isEntry ? this.pushed : [])],
      groupSize: oldSize ?? dimensions(field(record, 'threadGroupSize')),
      walksInOrder: dimensions(field(record, 'workGroupWalkOrder')).join() === '0,1,2',
      subGroupSize:
        numberField(record, 'requiredSubGroupSize') || numberField(listing, 'sub_group_size'),
    };
  }
}

function implicitArguments(listing: Node, record: Node): AddedArgument[] {
  const listed = fields(field(record, 'implicitArgInfoList'));
  if (listed.length > 0) {
    return listed.map((entry) => implicitArgument(numberField(entry, 'argId'), LOCAL_ID_X));
  }
  return fields(field(listing, 'implicit_arg_desc')).map(({ operands }) =>
    implicitArgument(integerOf(operands[0]), OLD_LOCAL_ID_X),
  );
}

function implicitArgument(id: number | undefined, localIdX: number): AddedArgument {
  if (id === undefined) return { kind: 'per-lane', what: 'an implicit argument without an id' };
  if (id >= localIdX && id < localIdX + 3) return { kind: 'local-id', dimension: id - localIdX };
  return id === STACK_ID ? { kind: 'per-lane', what: "the lane's stack id" } : { kind: 'uniform' };
}

function pushedArgument(info: Node): AddedArgument {
  const isUniform = (numberField(info, 'argDependency') ?? Infinity) <= UNIFORM_THREAD;
  return isUniform ? { kind: 'uniform' } : { kind: 'per-lane', what: 'a pushed per-lane input' };
}
