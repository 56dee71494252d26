import { render } from "preact";
import { App } from "./components/app";
import { protectUnsavedDrafts } from "./draft";
import { watchPlaces } from "./navigation";
import { watchSession } from "./session";
import { restoreTheme } from "./theme";
import { watchForTokens } from "./token";

watchForTokens();
watchSession();
protectUnsavedDrafts();
watchPlaces();
restoreTheme();
render(<App />, document.body);
