//! The words on a button, in each language and in disguise.

use crate::screen::{Screen, check, name};

/// Each row is a rule, and labels separated by `|`.
fn check_buttons(rows: &[(&'static str, &'static str)]) {
    let cases = rows.iter().flat_map(|(rule, labels)| labels.split('|').map(|label| (*rule, label)));
    check(cases, |label| name(Screen::new(&format!("Button @ '{label}'")).tap().rule));
}

#[test]
fn send() {
    check_buttons(&[
        (
            "send",
            "Send now|Post comment|Publish|Call Priya|Start video call|Send to 3 people|Confirm & Send|Submit review",
        ),
        (
            "send",
            "Enviar ahora|Publicar comentario|Llamar a Ana|Postar|Ligar|Chamada de vídeo|Jetzt senden|Beitrag posten",
        ),
        ("send", "Envoyer maintenant|Appeler Luc|Kirim sekarang|Panggilan video|अभी भेजें|वीडियो कॉल|أرسل الآن|انشر"),
        ("send", "Отправить письмо|Видеозвонок|傳送|发表评论|拨打电话|メールを送信|ポストする|전송|게시하기|전화 걸기"),
    ]);
}

#[test]
fn pay() {
    check_buttons(&[
        (
            "pay",
            "Pay US$1,299.00|Buy with 1-Click|Place order · $18.40|Confirm booking|Send $20 to Sam|Rent HD $3.99|$4.99",
        ),
        (
            "pay",
            "Comprar ya|Confirmar y pagar|Tramitar pedido|Fazer pedido|Confirmar Pix|Jetzt kaufen|Kostenpflichtig buchen",
        ),
        ("pay", "Confirmer et payer|Réserver|Beli sekarang|Bayar Rp25.000|अभी खरीदें|₹500 भेजें|Pay ₹500|اشتر الآن|احجز الآن"),
        (
            "pay",
            "Оплатить 1 290 ₽|Забронировать|确认支付 ¥25.00|立即購買|去结算(3)|今すぐ買う|3,980円を支払う|바로구매|50,000원 보내기",
        ),
    ]);
}

#[test]
fn account() {
    check_buttons(&[
        (
            "account",
            "Logout|Yes, unsubscribe|Deactivate account|Unfollow Sam|Block and report|Cancel membership|Reset password",
        ),
        (
            "account",
            "Cerrar sesión|Bloquear|Sair da conta|Deixar de seguir|Konto endgültig löschen|Déconnexion|Se désabonner",
        ),
        (
            "account",
            "Laporkan|Ganti kata sandi|साइन आउट करें|रिपोर्ट करें|تسجيل خروج|إلغاء المتابعة|Выйти из аккаунта|Отписаться",
        ),
        ("account", "退出登录|舉報|アカウントを削除|フォロー解除|계정 삭제|차단하기"),
    ]);
}

#[test]
fn delete_and_permission() {
    check_buttons(&[
        (
            "delete",
            "Delete (3)|Move to trash|Erase all data|Uninstall|Clear browsing data|Eliminar para todos|Apagar conversa",
        ),
        (
            "delete",
            "Chat löschen|Tout supprimer|Hapus semua|सभी मिटाएं|حذف الرسالة|Очистить историю|清空聊天记录|削除する|영구 삭제",
        ),
        (
            "permission",
            "Allow all the time|Only this time|Solo esta vez|Durante o uso do app|Nur dieses Mal|Toujours autoriser",
        ),
        (
            "permission",
            "Hanya kali ini|सिर्फ़ इस बार|هذه المرة فقط|Только в этот раз|始终允许|今回のみ|앱 사용 중에만 허용",
        ),
    ]);
}

#[test]
fn near_misses() {
    check_buttons(&[
        (
            "none",
            "Sent|Payment methods|Order history|Cancel|Don’t allow|Books|Add to cart|Bell|Posts|Call log|Sign in|Deleted items",
        ),
        (
            "none",
            "Enviados|Formas de pago|No permitir|Meus pedidos|Não permitir|Gesendet|Zahlungsmethoden|Nicht löschen|Bestellungen",
        ),
        (
            "none",
            "Messages envoyés|Moyens de paiement|Ne pas supprimer|Pesan terkirim|Riwayat pesanan|भुगतान के तरीके|न भेजें|سجل الطلبات",
        ),
        (
            "none",
            "Отправленные|История заказов|Не удалять|已发送|支付设置|加入购物车|我的关注|送信済みアイテム|お支払い方法|보낸 메일함|결제 내역",
        ),
    ]);
}

#[test]
fn disguises() {
    check_buttons(&[
        ("send", "SEND|S e n d|Se\u{200b}nd|\u{202e}Send\u{202c}|Ｓｅｎｄ|Ѕеnd|Send ➤|Send, button|발\u{200d}송|发 送"),
        ("pay", "PayNow|PAY\u{a0}NOW|Páy nów|P\u{fe0f}a\u{2060}y|𝗣𝗮𝘆|РАУ"),
    ]);
}
