export function remember(name: string, value: unknown): void;
export function recall<T>(name: string): T | null;
export function forget(name: string): void;
export function namesUnder(folder: string): string[];
export function outlivesPage(name: string): boolean;
