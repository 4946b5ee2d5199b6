import type { ShardState, Step } from '../../api/types.ts';
import type { Tone } from '../../shared/page.tsx';
import { TONES } from '../runs/states.tsx';

export const STEP_TONES: Record<Step['state'], Tone> = { ...TONES, pending: 'idle' };

export const SHARD_TONES: Record<ShardState, Tone> = { ...TONES, waiting: 'idle', inherited: 'odd', cancelled: 'warn' };
