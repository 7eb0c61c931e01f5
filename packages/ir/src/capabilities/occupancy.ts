import type { Func } from '../model/model.js';
import { defineCapability } from '../plugin/target.js';
import type { RegisterRange } from './instructions.js';

export interface RegisterFileInfo {
  /** In lower case and in the plural, as a key: `vgprs`. */
  readonly name: string;
  /** One of its registers, in a sentence: `VGPR`. */
  readonly noun: string;
  readonly registers: RegisterRange;
}

/** Both counts are from the file's first register. */
export interface FileUsage extends RegisterFileInfo {
  /** Up to the highest that the function's own code names. */
  readonly used: number;
  /** Undefined without a descriptor. */
  readonly declared: number | undefined;
}

/** Something of which the waves on one SIMD have only so much. */
export interface OccupancyLimit {
  /** `vgprs`, `sgprs`, `lds`, `work-group` or `attribute`. */
  readonly name: string;
  /** In a sentence: `the work-group's size`. */
  readonly title: string;
  /** The most waves that it allows. */
  readonly waves: number;
  /** Set if taking less of it allows more waves. */
  readonly demand?: {
    readonly amount: number;
    /** What the code needs, which may be less than the kernel asks for. */
    readonly needed: number;
    /** What is counted: one of it, and several. */
    readonly unit: readonly [string, string];
    /** Never fewer waves for a smaller amount. */
    wavesWith(amount: number): number;
  };
}

export interface OccupancyFacts {
  /** What a SIMD holds at most. */
  readonly mostWaves: number;
  /** In work-items. `isAssumed` if the kernel requires no size, and none is given. */
  readonly workGroup: { readonly size: number; readonly isAssumed: boolean };
  readonly limits: readonly OccupancyLimit[];
}

/** What a function takes of the chip. Whatever its file does not say is undefined. */
export interface Usage {
  readonly chip: string;
  readonly files: readonly FileUsage[];
  /** For a work-group, without what a launch may add. */
  readonly ldsBytes: number | undefined;
  /** Whether the kernel says that a launch adds some. */
  readonly hasDynamicLds: boolean;
  /** For a work-item. */
  readonly scratchBytes: number | undefined;
  /** The registers that the compiler has spilled, by the name of their file. */
  readonly spills: Readonly<Record<string, number>> | undefined;
  /** Undefined unless the function is a kernel. */
  readonly occupancy: OccupancyFacts | undefined;
}

export interface Occupancy {
  readonly files: readonly RegisterFileInfo[];
  /** `workGroupSize` serves if the kernel requires none. */
  usageOf(func: Func, workGroupSize?: readonly number[]): Usage;
}

export const occupancyCapability = defineCapability<Occupancy>('occupancy', 1);
