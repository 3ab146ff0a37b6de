"""The language of a page that declares none, and mixes Latin letters with another script."""

import pytest

from sitesearch.extract.language import detect_language

CODE = ["docker run --rm -it --name server example/server:latest --config /etc/server.toml"] * 12
ENGLISH = ["This is the guide to the server, and it can be read by you or by your team."] * 3


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("次のコマンドで Docker のサーバーを起動します。", "ja"),
        ("请使用下面的命令启动 Docker 服务器并检查配置。", "zh"),
        ("다음 명령으로 Docker 서버를 시작하고 설정을 확인합니다.", "ko"),
        ("Запустите сервер этой командой, чтобы проверить его настройки.", "ru"),
        ("ใช้คำสั่งต่อไปนี้เพื่อเริ่มเซิร์ฟเวอร์ Docker", "th"),
    ],
)
def test_code_does_not_hide_a_language_and_a_quotation_does_not_set_it(text, language):
    assert detect_language("Docker", [text, *CODE]) == language
    assert detect_language("Docker", [text, *ENGLISH]) == "en"


def test_an_address_or_a_list_of_names_does_not_change_an_english_page():
    address = "東京都千代田区丸の内一丁目九番二号"
    assert detect_language("Contact", ["Visit our office, open Monday to Friday.", address]) == "en"
    names = ["Русский", "Українська", "Български", "Српски", "Македонски", "Беларуская"]
    assert detect_language("Manuals", ["Download the manual in your language.", *names]) == "en"


def test_a_title_and_a_short_sentence_outweigh_a_programs_output():
    blocks = ["次を実行します。", "This is the output of the command and it is long"]
    assert detect_language("Docker Compose の使い方", blocks) == "ja"


def test_a_menu_of_languages_and_a_formula_say_nothing():
    assert detect_language("Docker", ["日本語 中文 Русский", "α β γ δ ε θ λ μ", *CODE]) in (
        "",
        "en",
    )
