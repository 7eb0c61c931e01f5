// Generated assembly, judged by a simulator of the bytes that llvm-mc makes of it.
// GPUC_SEEDS=FIRST..END chooses the programs; `0..100000` is the long search.
import { definePass, definePlugin } from '@gpuc/ir';
import { compareWithBytes, generateAssembly } from '@gpuc/testkit';
import { expect, it } from 'vitest';
import { describeWithLlvm } from '../../../test/support/llvm.js';
import { plugins } from './support.js';
