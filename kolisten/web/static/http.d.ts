export function address(path: string): string;
export function sleep(milliseconds: number): Promise<void>;

export class Refusal extends Error {
  constructor(status: number, code: string, message: string);
  status: number;
  code: string;
  get passes(): boolean;
}

export function request<T>(
  path: string,
  read: (response: Response) => Promise<T>,
  options?: RequestInit,
  timeout?: number,
): Promise<T>;
export function post<T>(path: string, body: object): Promise<T>;
export function persist<T>(attempt: () => Promise<T>, onDelay?: (error: Refusal) => void): Promise<T>;
