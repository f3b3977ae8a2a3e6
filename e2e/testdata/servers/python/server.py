"""The same app with templates, on the standard library. Its total forgets the counts."""
import hmac
import json
import os
import sys
from http.cookies import SimpleCookie
from socketserver import ThreadingMixIn
from urllib.parse import parse_qsl
from urllib.request import Request, urlopen
from wsgiref.simple_server import WSGIServer, make_server

LOGIN = """<form method="post">
  <label>Email <input name="email"></label> <label>Password <input name="password" type="password"></label> <button>Sign in</button>
</form>"""
ORDER = """<p id="total">${total:.2f}</p>
<p><button>Add a guest</button> <output id="guests">2</output></p>
<script type="module">
  import {{ oneMore }} from '/shared/guests.js';
  document.querySelector('button').onclick = () => (guests.value = oneMore(Number(guests.value)));
</script>"""


def call(path, body=None, token=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    with urlopen(Request(os.environ["API_URL"] + path, body and json.dumps(body).encode(), headers)) as response:
        return json.load(response)


def sign(token):
    return f"{token}.{hmac.new(b'a key for tests', token.encode(), 'sha256').hexdigest()}"


def app(env, respond):
    def send(text, kind="text/html", status="200 OK", **headers):
        respond(status, [("Content-Type", kind), *((name.replace("_", "-"), value) for name, value in headers.items())])
        return [text.encode()]

    path = env["PATH_INFO"]
    if path == "/shared/guests.js":
        with open(path[1:]) as script:
            return send(script.read(), "text/javascript")
    if path == "/login" and env["REQUEST_METHOD"] == "POST":
        token = call("/sessions", dict(parse_qsl(env["wsgi.input"].read(int(env["CONTENT_LENGTH"])).decode())))["token"]
        print("signed in with Bearer", token, "and", os.environ.get("PAYMENTS_KEY"))
        return send("", status="303 See Other", Location="/", Set_Cookie=f"session={sign(token)}; HttpOnly; Path=/")
    if path == "/login":
        return send(LOGIN)
    if path != "/order":
        return send('<a href="/order">Your order</a>')
    cookie = SimpleCookie(env.get("HTTP_COOKIE", "")).get("session")
    token = cookie.value.split(".")[0] if cookie else ""
    if not cookie or cookie.value != sign(token):
        return send("", status="303 See Other", Location="/login")
    return send(ORDER.format(total=sum(item["cents"] for item in call("/order", token=token)["items"]) / 100))


class Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True


make_server("127.0.0.1", int(sys.argv[1]), app, Server).serve_forever()
