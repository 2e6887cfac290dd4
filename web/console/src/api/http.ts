import { signal } from "@preact/signals";
import type { Column, Message, QueryRequest, Row, Session, StreamEvent, Value } from "./types";

/** Undefined until the server has answered, and null while it wants a login. */
export const session = signal<Session | null | undefined>(undefined);

const tokenKey = "gsqld.token";

export class ApiError extends Error {
  constructor(readonly failure: Message) {
    super(failure.message);
  }
}

export function failure(sqlstate: string, message: string, hint?: string): ApiError {
  return new ApiError({ severity: "ERROR", sqlstate, message, hint });
}

const connectionLost = (): ApiError => failure("08006", "the connection to the server failed", "Check that gsqld is running.");

/** Describes whatever a request threw. Fetch has only a TypeError for a lost connection. */
export function messageOf(error: unknown): Message {
  if (error instanceof ApiError) return error.failure;
  if (error instanceof DOMException && error.name === "AbortError") return failure("57014", "canceled").failure;
  return (error instanceof TypeError ? connectionLost() : failure("XX000", String(error))).failure;
}

function authorization(): Record<string, string> {
  const token = sessionStorage.getItem(tokenKey);
  return token === null ? {} : { Authorization: `Bearer ${token}` };
}

/** Makes an error of a response that has nothing else, and asks for a login if that would help. */
function refusal(status: number, body: string): ApiError {
  if (status === 401) {
    sessionStorage.removeItem(tokenKey);
    session.value = null;
  }
  try {
    const { error } = JSON.parse(body) as StreamEvent;
    if (error) return new ApiError(error);
  } catch {
    // A proxy has answered in the server's place.
  }
  return failure("08006", `the server answered with status ${status}`);
}

const eventsType = "application/x-ndjson";

export async function send(method: string, path: string, body?: object, accept = "application/json", signal?: AbortSignal): Promise<Response> {
  const headers = { ...authorization(), Accept: accept, "Content-Type": "application/json" };
  const response = await fetch(path, { method, headers, body: JSON.stringify(body), signal, keepalive: method === "DELETE" });
  if (response.ok || response.headers.get("Content-Type") === eventsType) return response;
  throw refusal(response.status, await response.text());
}

/** Yields a request's events as they arrive, and throws its error. */
export async function* stream(path: string, body: object, signal: AbortSignal): AsyncGenerator<StreamEvent> {
  const response = await send("POST", path, body, eventsType, signal);
  const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
  let partial = "";
  let ended = false;
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const lines = piece.value.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop()!;
    for (const line of lines) {
      const event = JSON.parse(line) as StreamEvent;
      if (event.error) throw new ApiError(event.error);
      ended ||= event.done !== undefined;
      yield event;
    }
  }
  if (!ended) throw connectionLost();
}

/** Returns a query's result as a file. Of one that breaks off, a browser drops the end, which has the error. */
export async function fetchFile(request: QueryRequest, accept: string, signal: AbortSignal): Promise<Blob> {
  return (await send("POST", "api/query", request, accept, signal)).blob().catch(() => {
    throw failure("08006", "the download broke off", "If the query failed, the monitor's recent statements say why.");
  });
}

export const applicationName = "gsql console";

/** Returns each statement's rows, as objects by column name. */
async function records(response: Response): Promise<Record<string, Value>[][]> {
  const { results, error } = (await response.json()) as { results: { columns?: Column[]; rows?: Row[] }[]; error?: Message };
  if (error) throw new ApiError(error);
  return results.map(({ columns = [], rows = [] }) => rows.map((row) => Object.fromEntries(columns.map(({ name }, i) => [name, row[i] ?? null]))));
}

/** Runs one of the scripts in web/reports. T says what its statements return. */
export async function report<T extends object[][]>(name: string): Promise<T> {
  return (await records(await send("POST", `api/reports/${name}`))) as T;
}

/** Calls a SQL function of one argument. */
export async function call(name: string, argument: Value): Promise<Value> {
  const request: QueryRequest = { sql: `SELECT ${name}($1)`, params: [argument], settings: { application_name: applicationName } };
  return (await records(await send("POST", "api/query", request)))[0]?.[0]?.[name] ?? null;
}

/** Returns the upload's id. Only XMLHttpRequest reports how much of a body has been sent. */
export function sendFile(file: File, onProgress: (bytes: number) => void, signal: AbortSignal): Promise<string> {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", `api/uploads?name=${encodeURIComponent(file.name)}`);
    for (const [name, value] of Object.entries(authorization())) request.setRequestHeader(name, value);
    request.upload.onprogress = (event) => onProgress(event.loaded);
    request.onerror = () => reject(failure("08006", "the file could not be sent", "Check that it is a readable file, and that gsqld is running."));
    request.onabort = () => reject(new DOMException("canceled", "AbortError"));
    request.onload = () => {
      if (request.status === 201) resolve((JSON.parse(request.responseText) as { id: string }).id);
      else reject(refusal(request.status, request.responseText));
    };
    signal.addEventListener("abort", () => request.abort());
    request.send(file);
  });
}

/** Reads the session, which changes if the GPU fails. */
export async function connect(): Promise<void> {
  const current = (await (await send("GET", "api/session")).json()) as Session;
  if (JSON.stringify(current) !== JSON.stringify(session.peek())) session.value = current;
}

export async function logIn(role: string, password: string): Promise<void> {
  const { token } = (await (await send("POST", "api/login", { role, password })).json()) as { token: string };
  sessionStorage.setItem(tokenKey, token);
  await connect();
}

export const isLoggedIn = (): boolean => sessionStorage.getItem(tokenKey) !== null;

/** Reloads the page, so that none of the role's results stay in it. */
export async function logOut(): Promise<void> {
  await send("POST", "api/logout").catch(() => undefined);
  sessionStorage.removeItem(tokenKey);
  location.reload();
}
