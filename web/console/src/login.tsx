import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { logIn, messageOf } from "./api/http";
import type { Message } from "./api/types";
import { Callout } from "./ui/parts";
import { load, save } from "./ui/stored";

export function Login(): VNode {
  const [role, setRole] = useState(load("role", "gsql"));
  const [error, setError] = useState<Message | undefined>(undefined);
  const password = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => password.current!.select(), [error]);

  function submit(event: Event): void {
    event.preventDefault();
    logIn(role, password.current!.value).then(() => save("role", role), (cause) => setError(messageOf(cause)));
  }

  return (
    <main class="login">
      <form class="card" onSubmit={submit}>
        <h1><img src="static/icon.svg" alt="" />Log in to gsqld</h1>
        <label>
          Role
          <input required autocomplete="username" autocapitalize="none" spellcheck={false} value={role} onInput={(event) => setRole(event.currentTarget.value)} />
        </label>
        <label>
          Password
          <input ref={password} type="password" autocomplete="current-password" />
        </label>
        {error && <Callout message={error} />}
        <button class="button primary">Log in</button>
        {!isSecureContext && <p class="note">This connection has no TLS, so others on the network could read the password.</p>}
      </form>
    </main>
  );
}
