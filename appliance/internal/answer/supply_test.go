package answer

import (
	"fmt"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
)

func TestTheBuildSuppliesWhatItsCDNWouldHave(t *testing.T) {
	const cdn = "https://cdn.test/shop/v12"
	f := newFixture(t)
	f.withFolder(map[string]string{
		"/":                       `<script src="/main.js"></script><script src="` + cdn + `/assets/app-Cc33Dd44.js"></script>`,
		"/assets/app-Cc33Dd44.js": "new app", "/assets/lazy.js": "new part", "/assets/logo.png": "new logo", "/main.js": "own", "/index.js": "own",
	})
	for _, address := range []string{cdn + "/assets/lazy.js", cdn + "/assets/chart-Aa11Bb22.js", cdn + "/assets/jquery.js", "https://chat.test/main.js", "https://unpkg.com/a/index.js"} {
		f.add(card.KindScript, "GET "+address, "old")
	}
	f.add(card.KindDocument, "GET https://pay.test/", "frame")
	f.add(card.KindScript, "GET https://pay.test/index.js", "old")
	f.add(card.KindImage, "GET https://ads.test/assets/logo.png", "old")
	f.ask(card.KindDocument, "GET /")
	equal(t, f.told(f.ask(card.KindImage, "GET "+cdn+"/assets/logo.png")), "app:new logo")
	equal(t, f.told(f.ask(card.KindImage, "GET https://ads.test/assets/logo.png")), "card:old")
	for address, want := range map[string]string{
		cdn + "/assets/app-Cc33Dd44.js": "app:new app", cdn + "/assets/lazy.js?v=2": "app:new part", cdn + "/assets/chart-Aa11Bb22.js": "miss:",
		cdn + "/assets/jquery.js": "card:old", "https://chat.test/main.js": "card:old", "https://unpkg.com/a/index.js": "card:old",
		"https://pay.test/index.js": "card:old",
	} {
		equal(t, address+" "+f.told(f.ask(card.KindScript, "GET "+address)), address+" "+want)
	}
}

func TestCodeThatThePageFetchesIsTheApps(t *testing.T) {
	files := map[string]string{"/": "<html>fallback", "/views/cart.html": "new view", "/plugins/a.js": "new code"}
	folder, server := newFixture(t), newFixture(t)
	folder.withFolder(files)
	seen := server.withDevServer(files)
	for _, f := range []*fixture{folder, server} {
		for _, path := range []string{"/views/cart.html", "/plugins/a.js", "/views/gone.html", "/api/row.html"} {
			f.add(card.KindXHR, "GET "+path, "old")
		}
		f.ask(card.KindDocument, "GET /")
		for path, want := range map[string]string{"/views/cart.html": "app:new view", "/plugins/a.js": "app:new code", "/views/gone.html": "card:old", "/api/row.html": "card:old"} {
			equal(t, path+" "+f.told(f.fetch("GET "+path)), path+" "+want)
		}
	}
	for _, r := range *seen {
		equal(t, r.URL.Path != "/api/row.html", true)
	}
}

func TestAPageThatAnswersAFormIsReplacedOrReported(t *testing.T) {
	f := newFixture(t)
	f.withFolder(map[string]string{"/": "new page", "/thanks.html": "new thanks"})
	f.Run.DataPaths = []string{"POST /sso"}
	for path, text := range map[string]string{"/callback": "old page", "/thanks.html": "old thanks", "/order": "receipt", "/sso": "theirs", "https://pay.test/": "theirs"} {
		f.add(card.KindDocument, "POST "+path+" a=1", text, "Content-Type: text/html")
	}
	f.ask(card.KindDocument, "GET /")
	for path, want := range map[string]string{
		"/callback": "app:new page", "/thanks.html": "app:new thanks", "/order": "card:receipt", "/sso": "card:theirs", "https://pay.test/": "card:theirs",
	} {
		equal(t, f.told(f.ask(card.KindDocument, "POST "+path+" a=1")), want)
	}
	equal(t, f.told(f.ask(card.KindDocument, "POST /thanks.html a=2")), "miss:")
	equal(t, fmt.Sprint(len(f.report().KeptCode), f.report().KeptCode[0].URL), "1"+site+"/order")
}
