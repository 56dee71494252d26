import { render } from "preact";
import { App } from "./components/app";
import { protectUnsavedNotes } from "./edited-note";
import { watchPlaces } from "./navigation";
import { watchSession } from "./session";
import { restoreTheme } from "./theme";
import { watchForTokens } from "./token";

watchForTokens();
watchSession();
protectUnsavedNotes();
watchPlaces();
restoreTheme();
render(<App />, document.body);
