use phoned_proto::v1::owner_service_server::OwnerService;

use super::*;

async fn with_secret(rows: &[&str]) -> Rig {
    let (rig, secret) = (
        Rig::new(rows, &[]).await,
        Some(Secret { name: "word".into(), apps: vec![crate::device::fake::PACKAGE.into()] }),
    );
    done(rig.api.set_secret(rig.as_owner().request(SetSecretRequest { secret, value: "xylophone".into() })).await)
        .unwrap();
    rig
}

#[tokio::test(start_paused = true)]
async fn a_screenshot_blacks_out_a_secret_and_not_a_text_that_looks_like_a_mask() {
    let rig =
        with_secret(&["Top secret: the recipe", "", "{{secret:word}} is a placeholder", "", "It is xylophone"]).await;
    let png = done(rig.api.take_screenshot(rig.request(TakeScreenshotRequest::default())).await).unwrap().png;
    let image = image::load_from_memory(&png).unwrap().into_rgb8();
    assert_eq!([100, 500, 900].map(|y| image.get_pixel(200, y).0 == [0; 3]), [false, false, true]);
}

#[tokio::test(start_paused = true)]
async fn only_a_field_that_a_secret_went_into_is_masked_when_its_app_changes_it() {
    for (typed, shown) in [("my secret: tea", "REFORMATTED"), ("{{secret:word}}", "{{part of a secret:}}")] {
        let rig = with_secret(&["Search", "{}"]).await;
        assert!(rig.type_text(typed, false).await.unwrap().verified);
        assert!(rig.type_text("!", true).await.unwrap().verified);
        rig.phone.state().rows[1] = "{REFORMATTED}".into();
        assert_eq!(rig.read().await.screen.unwrap().elements.last().unwrap().value, shown);
    }
}

#[tokio::test(start_paused = true)]
async fn a_cropped_screenshot_blacks_out_a_secret_too() {
    let rig = with_secret(&["Notes", "", "It is xylophone"]).await;
    let region = Some(Rect { left: 100, top: 300, right: 300, bottom: 700 });
    let request = TakeScreenshotRequest { region, max_size: 200, ..Default::default() };
    let shot = done(rig.api.take_screenshot(rig.request(request)).await).unwrap();
    assert_eq!((shot.width, shot.height, shot.scale, shot.region), (100, 200, 2.0, region));
    let image = image::load_from_memory(&shot.png).unwrap().into_rgb8();
    assert_eq!([45, 50, 149, 155].map(|y| image.get_pixel(99, y).0 == [0; 3]), [false, true, true, false]);
}
