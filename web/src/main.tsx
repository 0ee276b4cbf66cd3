import { createRoot } from "react-dom/client";
import { App } from "./app.js";
import { Session } from "./session.js";
import "./style.css";

const session = new Session();
addEventListener("focus", () => session.refresh());
addEventListener("beforeunload", (event) => session.state.unsaved > 0 && event.preventDefault());
createRoot(document.getElementById("app") as HTMLElement).render(<App session={session} />);
void session.start();
