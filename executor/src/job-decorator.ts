import type { HandlerOptions } from './handler.ts';

export interface Mark {
  readonly key: string | symbol;
  readonly name: string;
  readonly options: HandlerOptions<unknown>;
}

const MARKS = Symbol.for('belfry.jobs');

/** Fits both standard decorators and TypeScript's `experimentalDecorators`. */
interface JobDecorator {
  (method: unknown, context: ClassMethodDecoratorContext): void;
  (prototype: object, key: string | symbol, descriptor: PropertyDescriptor): void;
}

/**
 * Marks a method as a handler, for `executor.register(instance)`. The name defaults to the method's.
 *
 * @example
 * class Billing {
 *   @job({ name: 'settle', schedule: { cron: '0 0 2 * * ?' } })
 *   async settleOrders(run: Run) {}
 * }
 */
export function job(settings: string | (HandlerOptions<unknown> & { name?: string }) = {}): JobDecorator {
  if (typeof settings === 'function' || isDecoratedPrototype(settings)) throw new TypeError('Write @job(), not @job.');
  const { name, ...options } = typeof settings === 'string' ? { name: settings } : settings;

  function mark(holder: object, key: string | symbol): void {
    const others = marksOf(holder).filter((inherited) => inherited.key !== key);
    const value: Mark[] = [...others, { key, name: name ?? String(key), options }];
    Object.defineProperty(holder, MARKS, { value, configurable: true });
  }

  return (target: unknown, context: ClassMethodDecoratorContext | string | symbol): void => {
    if (typeof context !== 'object') {
      mark(target as object, context);
      return;
    }
    if (context.private) throw new TypeError(`@job cannot mark the private method ${String(context.name)}.`);
    context.addInitializer(function (this: unknown): void {
      mark(this as object, context.name);
    });
  };
}

function isDecoratedPrototype(settings: string | object): boolean {
  return typeof settings === 'object' && Object.hasOwn(settings, 'constructor');
}

export function marksOf(holder: object): readonly Mark[] {
  return (holder as { [MARKS]?: Mark[] })[MARKS] ?? [];
}
