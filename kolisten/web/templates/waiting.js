// Asks first, because a plain reload would strand the listener on an error page while the server changes over.
setInterval(async () => {
  const reply = await fetch(location.href, { cache: "no-store" }).catch(() => null);
  if (reply?.ok && !(await reply.text()).includes('data-testid="waiting-for-study"')) location.reload();
}, 2000);
