// <script src="https://support.example/static/embed.js" data-token="..." async></script>
(() => {
  const script = document.currentScript;
  const chinese = (script.dataset.language || document.documentElement.lang || navigator.language).startsWith("zh");
  const given = new URLSearchParams({ embedded: 1, language: chinese ? "zh" : "en", token: script.dataset.token || "" });
  const [label, close] = chinese ? ["售后客服", "关闭"] : ["Support", "Close"];

  const button = document.createElement("button");
  const frame = document.createElement("iframe");
  const corner = "position:fixed;right:12px;z-index:2147483000;border:0;box-shadow:0 4px 24px #0004;";
  button.style.cssText = `${corner}bottom:12px;padding:12px 20px;border-radius:24px;background:#0f6b5c;color:#fff;
    font:600 15px/20px system-ui,sans-serif;cursor:pointer`;
  frame.style.cssText = `${corner}bottom:68px;width:min(400px,100vw - 24px);height:min(640px,100dvh - 80px);border-radius:14px`;
  frame.title = label;

  const show = (open) => {
    frame.style.display = open ? "block" : "none";
    button.textContent = open ? close : label;
    button.setAttribute("aria-expanded", open);
    // Nothing is loaded until somebody wants it. The token is in the fragment, which reaches no server's log.
    if (open && !frame.src) frame.src = new URL(`/chat#${given}`, script.src);
    if (open) frame.focus();
  };
  button.addEventListener("click", () => show(frame.style.display === "none"));
  show(false);
  const mount = () => document.body.append(button, frame);
  document.body ? mount() : addEventListener("DOMContentLoaded", mount);
})();
